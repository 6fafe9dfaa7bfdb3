//! An interpreter recurses deeply, and its snapshot should fit without growing the memory in each call.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg=-zstack-size=1048576");
        println!("cargo::rustc-link-arg=--initial-heap=2097152");
    }
}

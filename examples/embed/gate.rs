//! Mounts the gate in another program's server, and sends it one review:
//!
//! ```sh
//! cargo run --no-default-features --features server --example embed-gate -- examples/embed/review.json
//! ```

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use axum::{Router, routing::get};
use plimsoll::{Checker, Config, Gate, Sandbox};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Whatever this checker is given later, the gate's lookups see.
    let checker = Checker::new(Sandbox::new()?.bundled()?, Config::default());
    let app = Router::new().route("/", get(async || "my own server")).nest("/plimsoll", Gate::new(&checker)?.router());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let mut client = TcpStream::connect(listener.local_addr()?)?;
    tokio::spawn(async { axum::serve(listener, app).await });

    let review = std::fs::read_to_string(std::env::args().nth(1).ok_or("name an AdmissionReview file")?)?;
    write!(client, "POST /plimsoll/validate HTTP/1.0\r\nContent-Length: {}\r\n\r\n{review}", review.len())?;
    let mut response = String::new();
    client.read_to_string(&mut response)?;
    println!("{response}");
    Ok(())
}

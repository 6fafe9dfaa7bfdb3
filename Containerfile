FROM rust:1.95-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package plimsoll

FROM debian:trixie-slim
# The roots are for pulling policies from a registry.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /source/target/release/plimsoll /usr/local/bin/
# Any user will do: OpenShift assigns its own.
USER 65532:65532
EXPOSE 8443
ENTRYPOINT ["plimsoll"]

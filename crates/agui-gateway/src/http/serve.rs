//! Listening, until the operator says to stop.

use std::{io, net::SocketAddr, time::Duration};

use axum::{
    Router,
    extract::{ConnectInfo, Request},
    http::header,
    middleware::map_request,
    routing::get,
};
use tokio::{
    net::{TcpListener, TcpSocket},
    sync::oneshot,
};

use super::handoff::{Handoff, Lender};
use crate::Gateway;

/// When a node dies, all its viewers come to the others at once.
const BACKLOG: u32 = 8_192;
/// How long the requests in hand may take once the gateway has drained.
const LAST_REQUESTS: Duration = Duration::from_secs(1);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

impl Gateway {
    /// Serves a router that holds [this gateway's](Gateway::router), and the metrics if the settings
    /// ask for that. It prints `listening on http://ADDR`, and returns once SIGTERM has
    /// [drained](Gateway::drain) it.
    ///
    /// # Errors
    /// If an address cannot be listened on.
    pub async fn serve(&self, address: SocketAddr, router: Router) -> io::Result<()> {
        // Many systems start a process with room for only a thousand connections.
        _ = rlimit::increase_nofile_limit(u64::MAX);
        let terminated = terminated()?;
        let listener = listen(address, "choose another address")?;
        if let Some(address) = self.operation.metrics {
            let (listener, gateway) = (listen(address, "change --metrics")?, self.clone());
            println!("metrics at http://{}/metrics", listener.local_addr()?);
            let page =
                get(async move || ([(header::CONTENT_TYPE, OPEN_METRICS)], gateway.metrics()));
            tokio::spawn(
                axum::serve(listener, Router::new().route("/metrics", page)).into_future(),
            );
        }
        println!("listening on http://{}", listener.local_addr()?);

        let (stop, stopped) = oneshot::channel();
        let server = tokio::spawn(run(listener, router, stopped));
        terminated.await;
        self.drain(self.operation.grace).await;
        _ = stop.send(());
        _ = tokio::time::timeout(LAST_REQUESTS, server).await;
        Ok(())
    }
}

async fn run(listener: TcpListener, router: Router, stopped: oneshot::Receiver<()>) {
    // The application's own routes may want the peer's address, as axum gives it.
    let add_peer = async |mut request: Request| {
        let handoff = request.extensions().get::<ConnectInfo<Handoff>>();
        if let Some(peer) = handoff.map(|handoff| handoff.peer) {
            request.extensions_mut().insert(ConnectInfo(peer));
        }
        request
    };
    // A bare router would be rebuilt, route by route, for each connection.
    let router = router.layer(map_request(add_peer)).with_state(());
    let service = router.into_make_service_with_connect_info::<Handoff>();
    let server = axum::serve(Lender(listener), service);
    _ = server.with_graceful_shutdown(async { _ = stopped.await }).await;
}

fn listen(address: SocketAddr, fix: &str) -> io::Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        #[cfg(unix)]
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    listen().map_err(|error| {
        io::Error::new(error.kind(), format!("cannot listen on {address}: {error}; {fix}"))
    })
}

fn terminated() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut signal = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut signal = tokio::signal::windows::ctrl_shutdown()?;
    Ok(async move { _ = signal.recv().await })
}

#[cfg(test)]
mod tests {
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt},
        net::TcpStream,
    };

    use super::*;

    #[tokio::test]
    async fn the_applications_routes_get_the_peers_address() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let peer = get(async |ConnectInfo(peer): ConnectInfo<SocketAddr>| peer.to_string());
        let (_stop, stopped) = oneshot::channel();
        tokio::spawn(run(listener, Router::new().route("/", peer), stopped));

        let mut answer = String::new();
        client.write_all(b"GET / HTTP/1.0\r\n\r\n").await.unwrap();
        client.read_to_string(&mut answer).await.unwrap();
        assert!(answer.ends_with(&client.local_addr().unwrap().to_string()), "{answer}");
    }
}

//! Lets an endless response take its socket away from the HTTP server, as a WebSocket does.
//!
//! hyper keeps about 20 KB of buffers and state for a connection, which is four times all else that
//! an idle viewer costs. It has no way to hand over a socket without a 101, so the socket is wrapped:
//! once the response's head has been flushed, the wrapper gives the socket up and fails.

use std::{
    io::{self, IoSlice},
    net::SocketAddr,
    pin::Pin,
    sync::{Arc, Mutex, PoisonError},
    task::{Context, Poll, ready},
};

use axum::{
    extract::connect_info::Connected,
    serve::{IncomingStream, Listener},
};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::{TcpListener, TcpStream},
};

type Taker = Box<dyn FnOnce(TcpStream) + Send>;

/// A listener whose sockets can be taken.
pub(super) struct Lender(pub TcpListener);

pub(super) struct Lent {
    socket: Option<TcpStream>,
    handoff: Handoff,
}

/// A request's way to its socket.
#[derive(Clone)]
pub(super) struct Handoff {
    taker: Arc<Mutex<Option<Taker>>>,
    pub peer: SocketAddr,
}

impl Handoff {
    /// Call it from the response's body, since only then is the head on its way.
    pub fn request(&self, take: impl FnOnce(TcpStream) + Send + 'static) {
        *self.taker.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(take));
    }

    fn taker(&self) -> Option<Taker> {
        self.taker.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Connected<IncomingStream<'_, Lender>> for Handoff {
    fn connect_info(incoming: IncomingStream<'_, Lender>) -> Self {
        incoming.io().handoff.clone()
    }
}

impl Listener for Lender {
    type Io = Lent;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Lent, SocketAddr) {
        let (socket, address) = Listener::accept(&mut self.0).await;
        // Without this, a token can wait 40 ms for the acknowledgement of the one before.
        _ = socket.set_nodelay(true);
        let handoff = Handoff { taker: Arc::default(), peer: address };
        (Lent { socket: Some(socket), handoff }, address)
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

impl Lent {
    fn socket(&mut self) -> io::Result<Pin<&mut TcpStream>> {
        self.socket.as_mut().map(Pin::new).ok_or_else(|| io::ErrorKind::NotConnected.into())
    }
}

impl AsyncRead for Lent {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.socket()?.poll_read(cx, buffer)
    }
}

impl AsyncWrite for Lent {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.socket()?.poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.socket()?.poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.socket()?.poll_flush(cx))?;
        if let Some(take) = self.handoff.taker() {
            self.socket.take().map(take);
        }
        Poll::Ready(self.socket().map(drop))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.socket()?.poll_shutdown(cx)
    }
}

//! A small HTTP server on loopback, which can misbehave as no library's would.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

/// It serves for as long as the process lives.
pub struct Server {
    /// `127.0.0.1:PORT`.
    pub address: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

/// What a client sent.
#[derive(Clone, Debug)]
pub struct Request {
    /// With its query.
    pub path: String,
    /// The request line and the headers.
    pub head: String,
    /// The body.
    pub body: String,
}

/// A whole response. Each of `headers` ends with its line.
pub fn response(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let head =
        format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n", body.as_ref().len());
    [head.as_bytes(), body.as_ref()].concat()
}

impl Server {
    /// Sends whatever `answer` gives for each request, and closes the connection.
    pub fn start(answer: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let (answer, requests) = (Arc::new(answer), server.requests.clone());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (answer, requests) = (answer.clone(), requests.clone());
                std::thread::spawn(move || {
                    let request = read(&stream)?;
                    requests.lock().unwrap().push(request.clone());
                    stream.write_all(&answer(&request)).ok()
                });
            }
        });
        server
    }

    /// The requests since this was last asked.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn read(stream: &TcpStream) -> Option<Request> {
    let (mut stream, mut head, mut body) = (BufReader::new(stream), String::new(), Vec::new());
    while stream.read_line(&mut head).ok()? > 2 {}
    let length = head.lines().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    stream.take(length.unwrap_or(0)).read_to_end(&mut body).ok()?;
    let body = String::from_utf8_lossy(&body).into();
    Some(Request { path: head.split(' ').nth(1)?.into(), head, body })
}

//! A model provider on loopback, which answers from a script.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

pub(crate) enum Step {
    /// A status with any further headers, and a body.
    Answer(String, String),
    Hang,
    /// A body with no end.
    Flood,
}

pub(crate) struct Seen {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

pub(crate) struct Provider {
    pub url: String,
    pub seen: Receiver<Seen>,
}

pub(crate) fn answer(status: &str, body: impl ToString) -> Step {
    Step::Answer(status.into(), body.to_string())
}

pub(crate) fn anthropic(model: &str, text: &str) -> Step {
    let usage = json!({"input_tokens": 90, "cache_read_input_tokens": 30, "output_tokens": 15});
    let content = json!([{"type": "thinking", "thinking": "[P1]"}, {"type": "text", "text": text}]);
    answer("200 OK", json!({"model": model, "content": content, "stop_reason": "end_turn", "usage": usage}))
}

pub(crate) fn openai(model: &str, text: &str) -> Step {
    let usage = json!({"input_tokens": 120, "input_tokens_details": {"cached_tokens": 30}, "output_tokens": 15});
    let output =
        json!([{"type": "reasoning"}, {"type": "message", "content": [{"type": "output_text", "text": text}]}]);
    answer("200 OK", json!({"model": model, "status": "completed", "output": output, "usage": usage}))
}

impl Provider {
    /// When the script has run out, the port is closed.
    pub(crate) fn start(script: impl IntoIterator<Item = Step>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, (note, seen)) = (format!("http://{}", listener.local_addr().unwrap()), channel());
        let script: Vec<_> = script.into_iter().collect();
        std::thread::spawn(move || {
            for (step, stream) in script.into_iter().zip(listener.incoming()) {
                let mut stream = stream.unwrap();
                let _ = note.send(receive(&stream));
                // The client may leave at any time.
                let _ = match step {
                    Step::Answer(status, body) => {
                        write!(stream, "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{body}")
                    }
                    Step::Hang => stream.read(&mut [0]).map(drop),
                    Step::Flood => write!(stream, "HTTP/1.1 200 OK\r\n\r\n")
                        .and_then(|()| std::io::copy(&mut std::io::repeat(b' '), &mut stream).map(drop)),
                };
            }
        });
        Self { url, seen }
    }

    /// The requests since this was last asked.
    pub(crate) fn requests(&self) -> Vec<Seen> {
        self.seen.try_iter().collect()
    }
}

fn receive(stream: &TcpStream) -> Seen {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let head = lines.collect::<Vec<_>>().join("\n").to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap();
    Seen { head, body: serde_json::from_reader(reader.take(length)).unwrap() }
}

//! Follows a JSON object as its bytes arrive: to see where it ends, and to keep the shape of one that is too large.

/// An outline has the empty string for a longer one, and only the start of a longer list.
const MAX_STRING: usize = 4 << 10;
const MAX_ITEMS: u8 = 32;
/// In the place of a list's count of items.
const OBJECT: u8 = u8::MAX;

#[derive(Default)]
pub(crate) struct Outline {
    /// For each open list, how many items it has had.
    open: Vec<u8>,
    /// In a string: how long it is so far.
    string: Option<usize>,
    escaped: bool,
    /// The depth of the list whose rest is being left out.
    muted: Option<usize>,
    /// `None` if only the end is looked for.
    kept: Option<Vec<u8>>,
    room: usize,
    pub has_ended: bool,
}

impl Outline {
    /// One that keeps up to `room` bytes of the shape.
    pub(crate) fn keeping(room: usize) -> Self {
        Self { kept: Some(Vec::new()), room, ..Self::default() }
    }

    /// The shape as JSON, which is cut off if the input was.
    pub(crate) fn into_json(self) -> Vec<u8> {
        self.kept.unwrap_or_default()
    }

    pub(crate) fn feed(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() && !self.has_ended {
            let taken = match self.string {
                Some(length) => self.in_string(bytes, length),
                None => self.between_strings(bytes[0]),
            };
            bytes = &bytes[taken..];
        }
    }

    fn in_string(&mut self, bytes: &[u8], length: usize) -> usize {
        let end = if self.escaped { 1 } else { memchr::memchr2(b'"', b'\\', bytes).unwrap_or(bytes.len()) };
        if end == 0 && bytes[0] == b'"' {
            self.string = None;
            self.keep(b"\"");
            return 1;
        }
        self.escaped = end == 0;
        let piece = &bytes[..end.max(1)];
        self.string = Some(length.saturating_add(piece.len()));
        if length + piece.len() <= MAX_STRING {
            self.keep(piece);
        } else if let Some(kept) = self.kept.as_mut().filter(|it| it.len() < self.room && self.muted.is_none())
            && length <= MAX_STRING
        {
            kept.truncate(kept.len() - length);
        }
        piece.len()
    }

    fn between_strings(&mut self, byte: u8) -> usize {
        let depth = self.open.len();
        match (byte, self.open.last_mut()) {
            (b'"', _) => self.string = Some(0),
            (b'{', _) => self.open.push(OBJECT),
            (b'[', _) => self.open.push(0),
            (b'}' | b']', Some(_)) => {
                self.muted = self.muted.filter(|muted| *muted != depth);
                self.open.pop();
                self.has_ended = self.open.is_empty();
            }
            (b',', Some(items @ ..MAX_ITEMS)) => *items += 1,
            (b',', Some(&mut MAX_ITEMS)) => self.muted = self.muted.or(Some(depth)),
            _ => {}
        }
        self.keep(&[byte]);
        1
    }

    fn keep(&mut self, bytes: &[u8]) {
        if let Some(kept) = self.kept.as_mut().filter(|kept| kept.len() < self.room && self.muted.is_none()) {
            kept.extend_from_slice(bytes);
        }
    }
}

#[test]
fn the_shape_stays_however_the_bytes_arrive() {
    let long = "\\\"}é".repeat(MAX_STRING);
    let list = |count| vec![serde_json::json!({"a": ["]"]}); count];
    let whole = serde_json::json!({"text": long, "list": list(100), "name": "x\\"}).to_string();
    for size in [1, 2, 7, 4096, whole.len()] {
        let mut outline = Outline::keeping(1 << 20);
        for piece in whole.as_bytes().chunks(size) {
            assert!(!outline.has_ended);
            outline.feed(piece);
        }
        assert!(outline.has_ended);
        let shape: serde_json::Value = serde_json::from_slice(&outline.into_json()).unwrap();
        assert_eq!(shape, serde_json::json!({"text": "", "list": list(33), "name": "x\\"}));
    }
}

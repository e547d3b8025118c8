//! Turns the bytes that an agent sent into an event.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Read};
use std::sync::Arc;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};

use crate::fields::Fields;
use crate::outline::Outline;
use crate::{Agent, HookEvent, Moment};

/// The most bytes that an event may have: 16 MiB.
pub(crate) const MAX_EVENT: usize = 16 << 20;

/// How much of an oversized event is taken and dropped. An agent that cannot
/// finish writing counts the hook as failed, and would ignore its denial.
const MAX_DRAINED: usize = 512 << 20;

const NAME: &str = "hook_event_name";

/// An event that cannot be judged.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot read the event: {cause}")]
#[non_exhaustive]
pub struct Unreadable {
    /// The agent's name for it and its sort, if that much can be told.
    pub known: Option<(String, Moment)>,
    /// What is wrong. It quotes nothing from the event.
    pub cause: String,
    /// An event that is too large, without its long strings and lists. It tells whose call it is, and its output's shape.
    pub outline: Option<Box<HookEvent>>,
}

#[doc(hidden)]
impl Agent {
    /// Reads one event, and stops where its JSON ends, as the input may stay open.
    pub fn read_event(self, mut input: impl Read) -> Result<HookEvent, Unreadable> {
        let (mut bytes, mut outline) = (Vec::with_capacity(8 << 10), Outline::default());
        let read = read_to_its_end(&mut input, &mut outline, MAX_EVENT + 1, |piece| bytes.extend_from_slice(piece));
        let oversized = bytes.len() > MAX_EVENT;
        if bytes.starts_with("\u{feff}".as_bytes()) {
            bytes.drain(..3);
        }
        if oversized {
            outline = Outline::keeping(MAX_EVENT);
            outline.feed(&bytes);
            // The answer is the same if this fails.
            let _ = read_to_its_end(&mut input, &mut outline, MAX_DRAINED, |_| {});
            bytes = outline.into_json();
        }
        let bytes = Arc::new(bytes);
        let (cause, outline) = match (read, self.decode(&bytes)) {
            (Err(error), _) => (error.to_string(), None),
            (_, outline) if oversized => (format!("it is larger than {} MiB", MAX_EVENT >> 20), outline.ok()),
            (_, Ok(event)) => return Ok(HookEvent { payload: bytes, ..event }),
            (_, Err(cause)) => (cause, None),
        };
        let name = find_name(bytes.as_slice()).filter(|name| self.meant_for_another(name).is_none());
        Err(Unreadable {
            known: name.map(|name| (name.clone(), self.moment(&name))),
            cause,
            outline: outline.map(Box::new),
        })
    }

    fn decode(self, bytes: &[u8]) -> Result<HookEvent, String> {
        let text = str::from_utf8(bytes).map_err(|error| format!("it is not UTF-8: {error}"))?;
        let text = without_lone_surrogates(text);
        let fields = Fields::parse(&text)?;
        let name = fields.required(NAME)?;
        if let Some(other) = self.meant_for_another(&name) {
            return Err(format!("it is {other}'s, and this hook is for {self}; run `hookwell setup {}`", other.name()));
        }
        let moment = self.moment(&name);
        HookEvent::new(self, name, moment, &fields)
    }

    pub(crate) fn moment(self, name: &str) -> Moment {
        self.facts().events.iter().find(|(known, _)| *known == name).map_or(Moment::Other, |&(_, moment)| moment)
    }

    /// Letting another agent's tool call pass as an unknown event would leave that agent unguarded, with no sign.
    fn meant_for_another(self, name: &str) -> Option<Self> {
        let unknown = self.moment(name) == Moment::Other;
        Self::ALL.iter().copied().find(|other| unknown && other.moment(name) == Moment::BeforeTool)
    }
}

/// Hands on what arrives until the JSON or the input ends, or there were `most` bytes.
fn read_to_its_end(
    input: &mut impl Read,
    outline: &mut Outline,
    most: usize,
    mut take: impl FnMut(&[u8]),
) -> io::Result<()> {
    let (mut buffer, mut count) = (vec![0; 4 << 10], 0);
    while !outline.has_ended && count < most {
        let length = match input.read(&mut buffer) {
            Ok(0) => break,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read?,
        };
        outline.feed(&buffer[..length]);
        take(&buffer[..length]);
        count += length;
        // Most events are small, and touch only one page.
        buffer.resize(if length == buffer.len() { 64 << 10 } else { buffer.len() }, 0);
    }
    Ok(())
}

/// JavaScript writes half of a surrogate pair as an escape, which no Rust string
/// can hold. It becomes U+FFFD, as it does when the agent passes the text on.
pub fn without_lone_surrogates(text: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut mended = Cow::Borrowed(text);
    let mut next = 0;
    for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
        if at >= next {
            next = match unit(at) {
                Some(0xd800..=0xdbff) if matches!(unit(at + 6), Some(0xdc00..=0xdfff)) => at + 12,
                Some(0xd800..=0xdfff) => {
                    mended.to_mut().replace_range(at..at + 6, "\\ufffd");
                    at + 6
                }
                _ => at + 2,
            };
        }
    }
    mended
}

/// The event's name, from JSON that may be broken after it.
fn find_name(input: impl Read) -> Option<String> {
    struct Finder<'a>(&'a mut Option<String>);

    impl<'de> DeserializeSeed<'de> for Finder<'_> {
        type Value = ();

        fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
            deserializer.deserialize_map(self)
        }
    }

    impl<'de> Visitor<'de> for Finder<'_> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
            while map.next_key::<String>()?.is_some_and(|key| key != NAME) {
                map.next_value::<IgnoredAny>()?;
            }
            *self.0 = Some(map.next_value()?);
            Ok(())
        }
    }

    let mut name = None;
    // Stopping in the middle of the object is an error to the parser, but the name is out by then.
    let _ = Finder(&mut name).deserialize(&mut serde_json::Deserializer::from_reader(input));
    name
}

//! Turns the bytes that an agent sent into an event.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, BufReader, Read};
use std::sync::Arc;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};

use crate::fields::Fields;
use crate::{Agent, HookEvent, Moment};

/// The most bytes that an event may have: 16 MiB.
pub(crate) const MAX_EVENT: usize = 16 << 20;

/// How much of an oversized event is taken and dropped. An agent that cannot
/// finish writing counts the hook as failed, and would ignore its denial.
const MAX_DRAINED: u64 = 512 << 20;

const NAME: &str = "hook_event_name";

/// An event that cannot be judged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot read the event: {cause}")]
#[non_exhaustive]
pub struct Unreadable {
    /// The agent's name for it and its sort, if that much can be told.
    pub known: Option<(String, Moment)>,
    /// What is wrong. It quotes nothing from the event.
    pub cause: String,
}

#[doc(hidden)]
impl Agent {
    /// Reads one event to its end.
    pub fn read_event(self, mut input: impl Read) -> Result<HookEvent, Unreadable> {
        let mut bytes = Vec::with_capacity(8 << 10);
        let read = (&mut input).take(MAX_EVENT as u64 + 1).read_to_end(&mut bytes);
        let oversized = bytes.len() > MAX_EVENT;
        if bytes.starts_with("\u{feff}".as_bytes()) {
            bytes.drain(..3);
        }
        let bytes = Arc::new(bytes);
        let event = match read {
            Err(error) => Err(error.to_string()),
            Ok(_) if oversized => Err(format!("it is larger than {} MiB", MAX_EVENT >> 20)),
            Ok(_) => self.decode(&bytes).map(|event| HookEvent { payload: bytes.clone(), ..event }),
        };
        event.map_err(|cause| {
            let mut rest = BufReader::with_capacity(1 << 20, input.take(if oversized { MAX_DRAINED } else { 0 }));
            let name = find_name(BufReader::new(bytes.as_slice().chain((&mut rest).take(MAX_EVENT as u64))));
            // The answer is the same if this fails.
            let _ = io::copy(&mut rest, &mut io::sink());
            let known = name.filter(|name| self.meant_for_another(name).is_none());
            Unreadable { known: known.map(|name| (name.clone(), self.moment(&name))), cause }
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

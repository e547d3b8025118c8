//! Turns the bytes that an agent sent into an event, and a response into the bytes that it obeys.

use std::fmt;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use hookwell_host::{AgentEvent, EventKind, EventType, Fragment, Response};
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};

use crate::adapter::{Answer, Decoded, MAX_CONTEXT, Printed, Used, gate_time_within, variable};
use crate::adapters::Agent;
use crate::hooks::Spill;
use crate::json::{Fields, Outline, Pieces, without_lone_surrogates};

/// The most bytes that an event may have: 16 MiB.
pub const MAX_EVENT: usize = 16 << 20;

/// How much of an oversized event is taken and dropped. An agent that cannot
/// finish writing counts the hook as failed, and would ignore its denial.
const MAX_DRAINED: usize = 512 << 20;

const NAME: &str = "hook_event_name";

/// What an agent sent to a hook.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HookEvent {
    /// The agent that sent it.
    pub agent: Agent,
    /// The agent that the hook was set up for. Some agents run another's hooks.
    pub hook_of: Agent,
    /// The agent's name for it.
    pub name: String,
    /// Its type, which is known even if the rest cannot be read.
    pub event_type: EventType,
    /// What happens.
    pub event: AgentEvent,
    /// The thread's transcript.
    pub transcript: Option<PathBuf>,
    /// Extensions have had it through another hook, so only native hooks are to get it.
    pub is_repeat: bool,
    /// The tokens that it tells of.
    pub used: Option<Used>,
    can_ask: bool,
    timeout: Option<std::time::Duration>,
    pieces: Option<Pieces>,
    /// As it came, for native hooks.
    pub(crate) payload: Arc<Vec<u8>>,
}

/// An event that cannot be judged.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot read the event: {cause}")]
#[non_exhaustive]
pub struct Unreadable {
    /// What is wrong. It quotes nothing from the event.
    pub cause: String,
    /// As much as is known of it: its name, or all but the long strings and lists of one that is too large.
    pub known: Option<Box<HookEvent>>,
}

impl Agent {
    /// Reads one event for this agent's hook, and stops where its JSON ends, as the input may stay open.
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
        let mut known = None;
        let cause = match (read, self.decode(&bytes, &mut known), known.take_if(|_| !oversized)) {
            (Ok(()), Ok(()), Some(event)) => return Ok(HookEvent { payload: Arc::new(bytes), ..event }),
            (read, decoded, event) => {
                known = known.or(event);
                let size = oversized.then(|| format!("it is larger than {} MiB", MAX_EVENT >> 20));
                read.err().map(|error| error.to_string()).or(size).or(decoded.err()).unwrap_or_default()
            }
        };
        let named = || find_name(&bytes).filter(|name| self.meant_for_another(name).is_none());
        Err(Unreadable { cause, known: known.or_else(|| Some(HookEvent::named(self, self, named()?))).map(Box::new) })
    }

    /// `known` gets as much as can be read.
    fn decode(self, bytes: &[u8], known: &mut Option<HookEvent>) -> Result<(), String> {
        let text = without_lone_surrogates(str::from_utf8(bytes).map_err(|error| format!("it is not UTF-8: {error}"))?);
        let fields = Fields::parse(&text)?;
        let agent = self.caller(&fields);
        let name = agent.adapter().event_name(&fields).ok_or(format!("`{NAME}` is missing or not a string"))?;
        if let Some(other) = agent.meant_for_another(&name) {
            return Err(format!("it is {other}'s, and this hook is for {self}; run `hookwell setup {}`", other.name()));
        }
        let known = known.insert(HookEvent::named(agent, self, name));
        Decoded {
            event: known.event,
            transcript: known.transcript,
            pieces: known.pieces,
            used: known.used,
            can_ask: known.can_ask,
            timeout: known.timeout,
        } = agent.adapter().decode(known.event_type, fields)?;
        known.event.workspace =
            agent.spec().workspace_variable.and_then(variable).map(Into::into).or(known.event.workspace.take());
        Ok(())
    }

    /// Who calls this agent's hook. Only the event tells: one agent may run in another's shell, with its variables.
    fn caller(self, fields: &Fields<'_>) -> Self {
        let is_caller = |other: &Self| {
            let (spec, adapter) = (other.spec(), other.adapter());
            let is_known = |name: String| spec.event_type(&name) != EventType::Other;
            (*other == self || spec.also_runs.iter().any(|it| it.0 == self.name()))
                && adapter.detect(fields)
                && adapter.event_name(fields).is_some_and(is_known)
        };
        // An agent that copied another's format is listed after it, and is told by what it adds.
        Self::ALL.iter().copied().rfind(is_caller).unwrap_or(self)
    }

    /// Letting another agent's tool call pass as an unknown event would leave that agent unguarded, with no sign.
    fn meant_for_another(self, name: &str) -> Option<Self> {
        let unknown = self.spec().event_type(name) == EventType::Other;
        Self::ALL.iter().copied().find(|other| unknown && other.spec().event_type(name) == EventType::BeforeTool)
    }
}

impl HookEvent {
    fn named(agent: Agent, hook_of: Agent, name: String) -> Self {
        let (event_type, event) = (agent.spec().event_type(&name), EventKind::Other.into());
        let (transcript, is_repeat, used, timeout, pieces, payload) = Default::default();
        Self {
            agent,
            hook_of,
            name,
            event_type,
            event,
            transcript,
            is_repeat,
            used,
            can_ask: true,
            timeout,
            pieces,
            payload,
        }
    }

    /// What its agent obeys at this event, if the user has said that it may ask or not.
    pub fn capabilities(&self, may_ask: bool) -> hookwell_host::Capabilities {
        let usual = self.agent.capabilities(may_ask);
        hookwell_host::Capabilities { ask: usual.ask && self.can_ask, ..usual }
    }

    /// How long Hookwell may take, so as to answer before the agent gives up.
    pub fn gate_time(&self) -> std::time::Duration {
        gate_time_within(self.event_type, self.timeout.unwrap_or(self.agent.spec().longest_timeout))
    }

    /// A response that fits the agent's capabilities, in its format. If native hooks' context is too long for it,
    /// `spill` keeps the whole.
    pub fn encode(&self, response: &Response, spill: Option<&Spill>) -> Printed {
        let whole = Fragment::join(&response.context, usize::MAX);
        let spill = spill.filter(|_| whole.len() > MAX_CONTEXT && response.context.iter().any(Fragment::is_from_hook));
        let spilled = spill.map(|spill| spill.keep(&whole)).unwrap_or_default();
        // `join` counts a line end after the last fragment too.
        let context =
            spilled.clone() + &Fragment::join(&response.context, (MAX_CONTEXT + 1).saturating_sub(spilled.len()));
        let takes_context = self.agent.spec().capabilities.takes_context(self.event_type);
        let by_hook = response.native_output.as_ref().map(|output| Pieces::of(output.as_str()).0);
        let mut answer = Answer {
            name: &self.name,
            event_type: self.event_type,
            tool: self.event.kind.request().map_or("", |request| &request.name),
            pieces: by_hook.as_ref().or(self.pieces.as_ref()),
            context: Some(context).filter(|context| takes_context && !context.is_empty()),
            printed: Printed::default(),
            top: Default::default(),
            specific: Default::default(),
        };
        self.agent.adapter().encode(response, &mut answer);
        // After a tool, the exit code would take the place of a halt.
        answer.printed.refusal.take_if(|_| self.event_type == EventType::AfterTool && response.halt.is_some());
        answer.finish()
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

/// The event's name, from JSON that may be broken after it.
fn find_name(input: &[u8]) -> Option<String> {
    struct Finder<'a>(&'a mut Option<String>);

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
    let _ = serde_json::Deserializer::from_slice(input).deserialize_map(Finder(&mut name));
    name
}

//! Runs a program's top level in its language's interpreter, with no grants. `guest-sdk/interpreter.wit` has the
//! functions that are called here.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use wasmtime::component::{ComponentNamedList, Lift, Lower};

use super::engine::Code;
use super::heap::Heap;
use super::instance::{Compiled, Fresh, trap_failure};
use crate::blob::Blob;
use crate::call::Call;
use crate::native::Contributors;
use crate::{
    BoxError, Component, Contributor, Effects, Error, Extension, Failure, Host, Json, Limits, Place, Script, ToolKind,
    Toolset, text,
};

/// What a script's top level may take. It has a call's memory.
const SCRIPT_TIME: Duration = Duration::from_secs(10);
/// A project's is its author's own code, with packages that are read from source.
const PROJECT_TIME: Duration = Duration::from_secs(600);
const PROJECT_MEMORY: usize = 1 << 30;
/// What starts the lines of the log that name the package whose code runs.
const IMPORTING: &str = "importing: ";
const MAX_MESSAGE: usize = 16 << 10;

/// The component that runs every script of one [`Language`](crate::Language). The `hookwell` command builds it.
#[derive(Clone)]
pub struct Interpreter(pub(crate) Blob);

/// Source files to run.
#[doc(hidden)]
pub struct Program {
    /// Each by its name. The first is run, and all are checked.
    pub files: Vec<(String, Vec<u8>)>,
    /// The folders that the top level can read, as `/1`, `/2` and so on. A script has none.
    pub folders: Vec<PathBuf>,
}

/// What a top level has left.
#[doc(hidden)]
pub struct Started {
    /// Those that it defined.
    pub contributors: BTreeSet<Contributor>,
    /// What it printed, unless each call's log gets that.
    pub printed: String,
    /// The whole memory.
    pub memory: Vec<u8>,
    /// The part of that which is new.
    pub heap: Heap,
}

impl Interpreter {
    /// An interpreter in a file, which is read only if it has to be compiled, and must then have this SHA-256.
    pub fn stored(path: impl Into<PathBuf>, sha256: &str) -> Result<Self, Error> {
        Blob::stored(path.into(), sha256).map(Self)
    }

    /// Its SHA-256, in hexadecimal.
    pub fn sha256(&self) -> &str {
        &self.0.sha256
    }

    /// Its bytes, checked against that.
    pub fn bytes(&self) -> Result<std::borrow::Cow<'_, [u8]>, Error> {
        self.0.bytes()
    }

    pub(crate) fn code(&self) -> Code {
        Code { wasm: self.0.clone(), key: self.sha256().into(), exports: Contributor::ALL.iter().copied().collect() }
    }
}

impl Host {
    /// Runs a script's top level in the sandbox, with no grants, to find which contributors it defines. Ask the user
    /// about the result, and [`add`](Self::add) it, as with any component.
    pub async fn load_script(&self, script: Script, interpreter: &Interpreter) -> Result<Component, Error> {
        let program = Program { files: vec![(script.file.clone(), script.text.clone().into())], folders: Vec::new() };
        let Started { contributors, heap, .. } = self.run_top_level(interpreter, &program).await?;
        Component::of_script(script, interpreter, contributors, heap)
    }

    /// Compiles an interpreter, unless the cache has its code.
    #[doc(hidden)]
    pub async fn compile_interpreter(&self, interpreter: &Interpreter) -> Result<(), Error> {
        Compiled::new(&self.0.sandbox, interpreter.code()).load().await.map(drop).map_err(Error::Start)
    }

    /// Checks a program's files, and runs its top level. It sees nothing of this host but its compiled code.
    #[doc(hidden)]
    pub async fn run_top_level(&self, interpreter: &Interpreter, program: &Program) -> Result<Started, Error> {
        let mut limits = Limits { time: SCRIPT_TIME, log: 4 << 20, ..Limits::default() };
        if !program.folders.is_empty() {
            (limits.time, limits.memory) = (PROJECT_TIME, PROJECT_MEMORY);
        }
        let manifest = "name = 'top-level'\nversion = '0.0.0'\ndescription = ''".parse()?;
        let bare = Host::builder("hookwell", NoTools).sharing_code_with(self).environment([]).dry_run(true).build();
        let nobody = Extension::native(manifest, Contributors::new()).limits(limits).install(&bare.0.sandbox, &[])?;
        let compiled = Compiled::new(&bare.0.sandbox, interpreter.code());
        let work = |call: Call| async move { start(&compiled, &call, program).await };
        let (started, call) = bare.gates(Place::new("/")).unhurried(&Arc::new(nobody), work).await;
        let message = match started {
            Ok(Ok(started)) => return Ok(started),
            Ok(Err(mistakes)) => mistakes,
            Err(failure @ Failure::Load(_)) => return Err(Error::Start(failure)),
            Err(failure) => {
                let (log, file) = (call.take_notes().0, program.files.first().map_or("", |(file, _)| file));
                let package = log.lines().rev().find_map(|line| line.strip_prefix(IMPORTING));
                let inside =
                    package.filter(|it| !it.is_empty()).map(|it| format!(" while it imported the package `{it}`"));
                format!("{file}: the top level failed{}: {failure}", inside.unwrap_or_default())
            }
        };
        Err(Error::Script(text::plain(&text::cut_middle(&message, MAX_MESSAGE)).into()))
    }
}

/// The inner error is the interpreter's own account of the author's mistakes.
async fn start(compiled: &Compiled, call: &Call, program: &Program) -> Result<Result<Started, String>, Failure> {
    // In an instance of its own, since all that the second one writes is copied into each call.
    let with_folders = || async {
        let mut fresh = compiled.instantiate(call, usize::MAX).await?;
        fresh.store.data_mut().mount(&program.folders).map_err(|error| Failure::Load(format!("{error:#}")))?;
        Ok::<_, Failure>(fresh)
    };
    let mut checker = with_folders().await?;
    let code = match checker.call::<_, (Result<Vec<u8>, String>,)>("translate", (&program.files[..],)).await?.0 {
        Ok(code) => code,
        Err(mistakes) => return Ok(Err(mistakes)),
    };
    drop(checker);
    // Each dump makes the guest forget its open files, so the first must not be of the instance that reads folders.
    let (before,): (Vec<u8>,) = compiled.instantiate(call, usize::MAX).await?.call("heap-dump", ()).await?;

    let mut fresh = with_folders().await?;
    let (names, printed) =
        match fresh.call::<_, (Result<(Vec<String>, String), String>,)>("start", (&code[..],)).await?.0 {
            Ok(defined) => defined,
            Err(mistake) => return Ok(Err(mistake)),
        };
    let contributors = names.iter().map(|name| name.parse().map_err(Failure::bad_result)).collect::<Result<_, _>>()?;
    let (memory,): (Vec<u8>,) = fresh.call("heap-dump", ()).await?;
    Ok(Ok(Started { contributors, printed, heap: Heap::between(&before, &memory), memory }))
}

impl Fresh<'_> {
    /// Calls one of an interpreter's own functions.
    async fn call<Given, Answer>(&mut self, name: &str, given: Given) -> Result<Answer, Failure>
    where
        Given: ComponentNamedList + Lower + Send + Sync,
        Answer: ComponentNamedList + Lift + Send + Sync + 'static,
    {
        let function = self.instance.get_typed_func::<Given, Answer>(&mut self.store, name);
        let function = function.map_err(|error| Failure::Load(format!("its interpreter has no `{name}`: {error}")))?;
        let answer = function.call_async(&mut self.store, given).await;
        answer.map_err(|error| trap_failure(error, &self.store.data().call))
    }

    /// Makes a fresh interpreter's memory what a top level left.
    pub(super) async fn restore(&mut self, heap: &Heap) -> Result<(), Failure> {
        let (pages, changes) = heap.parts();
        self.call::<_, ()>("heap-grow", (pages,)).await?;
        self.call("heap-restore", (changes,)).await
    }
}

struct NoTools;

impl Toolset for NoTools {
    fn kind(&self, _: &str) -> ToolKind {
        ToolKind::Other
    }

    fn effects(&self, _: &str, _: &Json) -> Result<Effects, BoxError> {
        Ok(Effects::default())
    }
}

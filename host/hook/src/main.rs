//! The small program, which the packages install as `bin/hookwell`. It answers events, and hands every other command
//! to the whole program. Most of a hook's time goes to starting, and that grows with the size of the program.

use std::io::Write;
use std::process::ExitCode;

use hookwell_runtime::Package;

/// musl's own allocator maps and unmaps memory every few allocations.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

fn main() -> ExitCode {
    let package = Package::of_small_program();
    // The whole program also prints the help, and says what is wrong with a command line.
    let Some((folders, args)) = hookwell_hook::parse() else {
        let Err(error) = package.and_then(Package::hand_over);
        let _ = writeln!(std::io::stderr(), "error: {}", hookwell_host::text::plain(&error.to_string()));
        return ExitCode::FAILURE;
    };
    let package = match package {
        Ok(package) if args.needs_name_services() => package.hand_over().map(drop),
        package => package.map(drop),
    };
    hookwell_hook::trace_if_asked();
    // Half an installation is a fault like any other, for which a call is denied.
    hookwell_hook::answer(package.and_then(|()| folders.find()), args)
}

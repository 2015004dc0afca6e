//! Does what the command line asks, and gives the exit status.

use crate::disk::Disk;
use crate::usage::{self, Action, Explain, Request, Source};
use crate::{export, report, terminal};
use hopscotch::resolve::library_text;
use hopscotch::{Compilation, Diagnostic, Host};

const SCRIPT_ERROR: u8 = 1;
const BAD_USAGE: u8 = 2;
/// The compiler recurses over nested code, and a parfor inside a parfor nests on the stack.
const STACK_BYTES: usize = 64 << 20;

pub fn main() -> u8 {
    let words =
        std::env::args_os().skip(1).map(|word| word.into_string().map_err(|word| format!("{word:?} is not UTF-8")));
    words.collect::<Result<_, _>>().and_then(usage::parse).and_then(|request| serve(&request)).unwrap_or_else(
        |message| {
            eprintln!("hopscotch: {message}\nSee hopscotch --help.");
            BAD_USAGE
        },
    )
}

fn serve(request: &Request) -> Result<u8, String> {
    let host = Disk::new();
    terminal::stop_on_interrupt();
    hopscotch::data::memory::set_limit(request.memory.unwrap_or_else(machine_memory));
    let (name, bytes) = match (request.action, &request.source) {
        (Action::Help, _) => return Ok(show(&host, usage::HELP)),
        (Action::Version, _) => return Ok(show(&host, concat!("hopscotch ", env!("CARGO_PKG_VERSION"), "\n"))),
        (Action::Licenses, _) => {
            return Ok(show(
                &host,
                &["NOTICE", "LICENSE"].map(|name| library_text(name).unwrap_or_default()).join("\n"),
            ));
        }
        (_, None) => return Err("give a script: a file, or its text after -s".into()),
        (_, Some(Source::Text(text))) => ("main.dml", text.clone().into_bytes()),
        (_, Some(Source::File(path))) => {
            (path.as_str(), std::fs::read(path).map_err(|error| format!("cannot read {path}: {error}"))?)
        }
    };
    let text = hopscotch::formats::text(&bytes).map_err(|fault| format!("cannot read {name}: {fault}"))?;
    if !request.ignored.is_empty() {
        let options = Vec::from_iter(request.ignored.iter().map(String::as_str)).join(", ");
        eprintln!("note: no effect here: {options}");
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(request.threads).stack_size(STACK_BYTES).build();
    Ok(pool
        .map_err(|error| format!("cannot start the threads: {error}"))?
        .install(|| script(request, name, &text, &host)))
}

/// With its swap space, or a container's share.
fn machine_memory() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let whole =
        system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory) + system.total_swap();
    if whole == 0 { hopscotch::data::memory::limit() } else { whole }
}

fn show(host: &Disk, text: &str) -> u8 {
    host.print(text);
    0
}

fn complain(diagnostics: &[Diagnostic], compilation: &Compilation<'_>) {
    diagnostics.iter().for_each(|diagnostic| eprint!("{}", report::diagnostic(diagnostic, compilation)));
}

fn save_export(request: &Request, compilation: &Compilation<'_>) -> u8 {
    let (export, folder) = (compilation.export().unwrap_or_default(), &request.export_folder);
    complain(&export.diagnostics, compilation);
    if export.files.is_empty() {
        return SCRIPT_ERROR;
    }
    if let Err(error) = export::save(&export, folder.as_ref(), !request.without_data) {
        eprintln!("hopscotch: cannot export to {folder}: {error}");
        return BAD_USAGE;
    }
    eprintln!("Exported to {folder}. Its submit.sh runs the script, and says how.");
    0
}

fn script(request: &Request, name: &str, text: &str, host: &Disk) -> u8 {
    let (is_explained, mut options) =
        (request.explain.is_some() || request.action == Action::PlanJson, request.options.clone());
    options.skip_explanations = !is_explained;
    if is_explained || request.stats.is_some() {
        options.rates = hopscotch::calibrate(host);
    }
    let started = host.now();
    let compilation = hopscotch::compile(name, text, &options, host);
    let compile_seconds = (host.now() - started) as f64 / 1e9;
    complain(&compilation.diagnostics, &compilation);
    let Some(program) = compilation.program() else { return SCRIPT_ERROR };
    let plan = std::cell::LazyCell::new(|| compilation.plan().expect("it compiled"));
    match request.explain {
        _ if request.action == Action::PlanJson => {
            return show(host, &(serde_json::to_string(&*plan).expect("a plan is plain data") + "\n"));
        }
        Some(Explain::Hops | Explain::RecompileHops) => {
            host.print(&format!("# Plan\n{}\n", hopscotch::ir::text::program(program)))
        }
        Some(Explain::Runtime | Explain::RecompileRuntime) => {
            host.print(&format!("# Instructions\n{}\n", hopscotch::runtime::instructions_text(program)))
        }
        None => {}
    }
    if request.explain.is_some() {
        host.print(&report::explanation(&plan));
    }
    if let Some(forecast) = request.forecast.then(|| plan.forecast.as_ref()).flatten() {
        host.print(&report::forecast(forecast));
    }
    if request.action == Action::Export {
        return save_export(request, &compilation);
    }
    if request.action == Action::Check || request.forecast {
        return 0;
    }
    let report = |remark: Diagnostic| terminal::uninterrupted(|| complain(&[remark], &compilation));
    let mut outcome = terminal::with_progress(|| compilation.run_and_report(&report));
    outcome.diagnostics.retain(Diagnostic::is_error);
    complain(&outcome.diagnostics, &compilation);
    if let Some(level @ (Explain::RecompileHops | Explain::RecompileRuntime)) = request.explain {
        host.print(&report::recompilations(&outcome.profile, level == Explain::RecompileRuntime));
    }
    if let Some(count) = request.stats {
        host.print(&report::statistics(&outcome.profile, &plan, compile_seconds, count));
    }
    if outcome.ok { 0 } else { SCRIPT_ERROR }
}

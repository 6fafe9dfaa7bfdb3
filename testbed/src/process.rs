//! Child processes that cannot outlive their parent.

use std::{
    ffi::OsStr,
    fs,
    io::{BufRead, BufReader, Read},
    process::{Child, Command, Stdio},
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::Instant,
};

use rustix::process::{Pid, Signal, kill_process};

use crate::time::poll;

/// A running program whose output is collected. Dropping it kills it.
pub struct Process {
    child: Mutex<Child>,
    stdout: Lines,
    stderr: Lines,
    readers: Vec<JoinHandle<()>>,
    _reaper: Reaper,
}

/// A line of output.
#[derive(Clone, Debug)]
pub struct Line {
    /// When it was read.
    pub at: Instant,
    /// The line, without its line break.
    pub text: String,
}

type Lines = Arc<Mutex<Vec<Line>>>;

/// Runs a cleanup command if this process ends without running destructors, as on `kill -9` or for a static.
pub(crate) struct Reaper(Child);

impl Reaper {
    /// A shell waits for the end of a pipe that only this process holds, and then runs the command.
    pub fn new(command: &[&OsStr]) -> Self {
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"trap '' INT TERM HUP; read -r _; "$@" || { sleep 1; "$@"; }"#, "reaper"]).args(command);
        Self(shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for Reaper {
    fn drop(&mut self) {
        drop(self.0.kill());
        drop(self.0.wait());
    }
}

impl Process {
    /// Starts a command.
    pub fn start(command: &mut Command) -> Self {
        Self::start_with_stdout(command, Stdio::piped())
    }

    /// Starts a command whose standard output is collected only if it is [`Stdio::piped`].
    pub fn start_with_stdout(command: &mut Command, stdout: Stdio) -> Self {
        let spawned = command.stdin(Stdio::null()).stdout(stdout).stderr(Stdio::piped()).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
        let reaper = Reaper::new(&["kill", "-9", &child.id().to_string()].map(OsStr::new));
        let stdout = Lines::default();
        let stderr = Lines::default();
        let mut readers = vec![collect(child.stderr.take().unwrap(), &stderr)];
        readers.extend(child.stdout.take().map(|pipe| collect(pipe, &stdout)));
        Self { child: child.into(), stdout, stderr, readers, _reaper: reaper }
    }

    /// What it has printed, from the line with this index on.
    pub fn output_from(&self, index: usize) -> Vec<Line> {
        self.stdout.lock().unwrap()[index..].to_vec()
    }

    /// What it has written to stderr.
    pub fn log(&self) -> Vec<String> {
        self.stderr.lock().unwrap().iter().map(|line| line.text.clone()).collect()
    }

    /// Waits for an attempt to succeed, and fails with the last output if the program ends or it never does.
    #[track_caller]
    pub fn until<T>(&self, what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
        let outcome = poll(|| match attempt() {
            Some(value) => Some(Ok(value)),
            None if self.is_running() => None,
            None => Some(Err("the program ended")),
        });
        match outcome.unwrap_or(Err("timed out")) {
            Ok(value) => value,
            Err(cause) => panic!("gave up waiting until {what}: {cause}\n{}", self.output_tail()),
        }
    }

    /// Waits for a line on stderr that holds these words.
    #[track_caller]
    pub fn wait_for_log(&self, words: &str) -> String {
        self.until(&format!("it logs `{words}`"), || self.log().into_iter().find(|line| line.contains(words)))
    }

    /// The end of its output, for a failure's message.
    pub fn output_tail(&self) -> String {
        let tail = |lines: &Lines| -> String {
            let lines = lines.lock().unwrap();
            lines[lines.len().saturating_sub(20)..].iter().map(|line| format!("{:.700}\n", line.text)).collect()
        };
        format!("{}--- stderr:\n{}", tail(&self.stdout), tail(&self.stderr))
    }

    /// Whether the program is still running.
    pub fn is_running(&self) -> bool {
        self.child.lock().unwrap().try_wait().unwrap().is_none()
    }

    /// Its resident memory, in millions of bytes. Known only on Linux.
    pub fn resident_megabytes(&self) -> Option<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.lock().unwrap().id())).ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
        Some(line.trim().strip_suffix(" kB")?.parse::<f64>().ok()? * 1024.0 / 1e6)
    }

    /// Sends SIGTERM, and returns the exit code.
    pub fn terminate(&mut self) -> Option<i32> {
        self.end(Signal::TERM)
    }

    /// Sends SIGKILL, and waits for the end.
    pub fn kill(&mut self) {
        self.end(Signal::KILL);
    }

    fn end(&mut self, signal: Signal) -> Option<i32> {
        let child = self.child.get_mut().unwrap();
        if child.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(child), signal).unwrap();
        }
        let status = poll(|| child.try_wait().unwrap()).expect("the program ignored the signal");
        for reader in self.readers.drain(..) {
            reader.join().unwrap();
        }
        status.code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn collect(pipe: impl Read + Send + 'static, lines: &Lines) -> JoinHandle<()> {
    let lines = lines.clone();
    thread::spawn(move || {
        for text in BufReader::new(pipe).lines().map_while(Result::ok) {
            lines.lock().unwrap().push(Line { at: Instant::now(), text });
        }
    })
}

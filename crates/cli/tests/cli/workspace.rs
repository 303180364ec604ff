//! A scratch folder to run `bispec` from.

use std::process::{Command, Output};

use tests::Scratch;
pub(crate) use tests::buzz;

pub(crate) struct Workspace(Scratch);

impl std::ops::Deref for Workspace {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.0
    }
}

impl Workspace {
    pub(crate) fn new() -> Self {
        Self(Scratch::new())
    }

    pub(crate) fn with_voices() -> Self {
        Self(Scratch::with_voices())
    }

    /// Arguments are separated by spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bispec"));
        command.args(arguments.split_whitespace()).current_dir(self.path(""));
        command
    }

    /// The standard output of a run that must succeed.
    #[track_caller]
    pub(crate) fn ok(&self, arguments: &str) -> String {
        String::from_utf8(tests::output(&mut self.command(arguments))).unwrap()
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    /// Expects an exit code, no result, and each of `phrases` in the message.
    #[track_caller]
    pub(crate) fn fails(&self, arguments: &str, code: i32, phrases: &[&str]) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&stderr);
        assert!(
            status.code() == Some(code) && stdout.is_empty(),
            "{arguments}: {status}: {message}"
        );
        for phrase in phrases {
            assert!(message.contains(phrase), "{arguments}: no `{phrase}` in: {message}");
        }
    }

    fn sheet(&self, name: &str) -> delimited::Sheet {
        delimited::Sheet::parse(&self.read(name), &["id"]).unwrap()
    }

    /// The names of a table's features.
    pub(crate) fn columns(&self, name: &str) -> Vec<String> {
        let sheet = self.sheet(name);
        (3..sheet.width()).map(|column| sheet.header().text(column).into()).collect()
    }

    pub(crate) fn labels(&self, name: &str) -> Vec<String> {
        self.sheet(name).rows().iter().map(|row| row.text(1).into()).collect()
    }

    /// Cuts `input` into windows, leaves them in `t.csv`, and gives each one's start and label.
    #[track_caller]
    pub(crate) fn windows(&self, input: &str, seconds: u32) -> Vec<String> {
        let recipe = format!(
            "[segments]\nkind = 'windows'\nseconds = {seconds}\n[[features]]\nkind = 'time'"
        );
        self.write("windows.toml", recipe);
        self.ok(&format!("extract {input} --recipe windows.toml -o t.csv"));
        let described = |row: &delimited::Row| {
            let start: f64 = row.text(0).split(['=', ',']).nth(1).unwrap().parse().unwrap();
            format!("{start} {}", row.text(1))
        };
        self.sheet("t.csv").rows().iter().map(described).collect()
    }

    /// The numbers in each row of a table that has no commas in its text.
    pub(crate) fn values(&self, name: &str) -> Vec<Vec<f64>> {
        let row = |line: &str| line.split(',').skip(3).map(|cell| cell.parse().unwrap()).collect();
        self.read(name).lines().skip(1).map(row).collect()
    }
}

/// The codes of a result's findings.
pub(crate) fn codes(result: &serde_json::Value) -> Vec<&str> {
    result["findings"].as_array().unwrap().iter().map(|f| f["code"].as_str().unwrap()).collect()
}

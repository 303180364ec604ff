//! What the wide benchmark runs.

use pipeline::recipe::BUILT_IN;

/// Jobs that share an input and a peer.
pub(crate) struct Group {
    pub(crate) name: String,
    /// The kind of input, as `python/inputs.py` knows it.
    pub(crate) input: &'static str,
    /// The usual size, in that kind's own unit.
    pub(crate) size: usize,
    /// The built-in recipe, or nothing.
    pub(crate) recipe: &'static str,
    /// The manifest or the table; or the number of columns, for a learner alone.
    pub(crate) study: &'static str,
    /// The script in `peers/`.
    pub(crate) peer: &'static str,
    /// Whether everything is held to one thread, as it is where the peer has only one.
    pub(crate) is_serial: bool,
    pub(crate) jobs: Vec<Job>,
}

/// One thing that a user runs. Python, the crates and the peer know it by its name.
#[derive(Clone)]
pub(crate) struct Job {
    pub(crate) name: &'static str,
    /// The arguments of `bispec`, if it has this job.
    pub(crate) command: Option<String>,
}

impl Job {
    /// Whether it starts by reading the file that `earlier` writes last.
    pub(crate) fn needs(&self, earlier: &Self) -> bool {
        let (Some(reader), Some(writer)) = (&self.command, &earlier.command) else { return false };
        writer.contains(" -o ") && reader.split(' ').nth(1) == writer.rsplit(' ').next()
    }
}

/// Each built-in recipe, with its kind of input and what each person gives of it.
const STUDIES: [(&str, &str, usize); 17] = [
    ("paper-entire", "clips", 10),
    ("paper-voiced", "clips", 10),
    ("speech", "clips", 4),
    ("speech-face", "clips", 4),
    ("speech-encoder", "words", 2),
    ("speech-encoder-face", "words", 2),
    ("speech-encoder-whisper", "words", 2),
    ("classic", "trials", 16),
    ("eeg", "nights", 24),
    ("sleep", "nights", 60),
    ("ecg", "beats", 3),
    ("rhythm", "strips", 10),
    ("emg", "gestures", 6),
    ("erp", "flashes", 60),
    ("imagery", "movements", 24),
    ("ssvep", "lights", 24),
    ("wrist", "wristbands", 8),
];

const LEARNERS: [&str; 24] = [
    "standard",
    "robust",
    "pca",
    "ica",
    "anova",
    "mutual-information",
    "knn",
    "logistic",
    "lda",
    "tree",
    "forest",
    "boosting",
    "boosting, beside LightGBM",
    "mlp",
    "linear-svm",
    "svm",
    "k-means",
    "ward",
    "ridge of numbers",
    "knn of numbers",
    "forest of numbers",
    "boosting of numbers",
    "boosting of numbers, beside LightGBM",
    "svm of numbers",
];

fn commands<const N: usize>(named: [(&'static str, &str); N]) -> Vec<Job> {
    named.map(|(name, command)| Job { name, command: Some(command.into()) }).into()
}

fn study(recipe: &'static str, input: &'static str, size: usize) -> Group {
    let study = if recipe.ends_with("-face") { "study-faces.csv" } else { "study.csv" };
    let person = study.replace("study", "person");
    let given = if recipe.is_empty() { study.into() } else { format!("{study} --recipe {recipe}") };
    // Those that take a model come after `train`, which writes it.
    let mut jobs = commands([
        ("info", &format!("info {study}")),
        ("extract", &format!("extract {given} -o command.csv")),
        ("audit", &format!("audit {given}")),
        ("evaluate", &format!("evaluate {given}")),
        ("train", &format!("train {given} -o model.json")),
        ("predict", &format!("predict model.json {person}")),
        ("evaluate a model", &format!("evaluate model.json {person}")),
        ("adapt", &format!("adapt model.json {person} -o personal.json")),
        ("cluster", &format!("cluster {given}")),
    ]);
    // `wrist` normalises each person already, and two words each are too few to adapt by.
    let adapts = recipe != "wrist" && input != "words";
    jobs.retain(|job| adapts || job.name != "adapt");
    let name = recipe.into();
    Group { name, input, size, recipe, study, peer: "studies.py", is_serial: true, jobs }
}

fn tools(input: &'static str, size: usize, jobs: Vec<Job>) -> Group {
    let name = input.into();
    Group { name, input, size, recipe: "", study: "", peer: "tools.py", is_serial: true, jobs }
}

fn learners(input: &'static str, rows: usize, columns: &'static str) -> Group {
    let mut jobs = Vec::from(LEARNERS.map(|name| Job { name, command: None }));
    jobs.retain(|job| job.name != "ward" || 10 * rows <= cluster::Dendrogram::MAX_ROWS);
    Group { study: columns, peer: "learning.py", is_serial: false, ..tools(input, rows, jobs) }
}

/// Every group. It fails if a built-in recipe has none.
pub(crate) fn all() -> anyhow::Result<Vec<Group>> {
    for (name, _) in BUILT_IN {
        let has_study = STUDIES.iter().any(|&(recipe, ..)| recipe == name);
        anyhow::ensure!(has_study, "the recipe {name} needs a study in the wide benchmark");
    }
    let mut groups = Vec::from(STUDIES.map(|(recipe, input, size)| study(recipe, input, size)));

    let mut emodb = Group { name: "emodb".into(), ..study("speech", "emodb", 33) };
    emodb.jobs.retain(|job| job.name == "extract");
    let call = commands([
        ("conversation", "conversation call.wav"),
        ("contours", "contours voice.wav -o command.csv"),
        ("plot", "plot voice.wav --kind spectrogram -o command.svg"),
    ]);
    let scalp = commands([
        ("clean", "clean scalp.edf -o command.edf"),
        ("clean with a report", "clean scalp.edf -o command.edf --report clean.html"),
        ("figures", "figures clean.html -o figures"),
        ("coupling", "coupling scalp.edf -o command.npz"),
    ]);
    let cap = commands([
        ("coupling of all 80", "coupling scalp.edf"),
        ("coupling of one pair", "coupling scalp.edf --pairs E1:E2"),
    ]);
    let signals = ["one at a time", "in a batch"].map(|name| Job { name, command: None });
    groups.extend([
        emodb,
        Group { name: "table".into(), is_serial: false, ..study("", "table", 2000) },
        tools("call", 1, call),
        tools("scalp", 60, scalp),
        tools("cap", 60, cap),
        tools("signals", 100, signals.into()),
        learners("wide", 140, "600"),
        learners("tall", 5000, "50"),
    ]);
    Ok(groups)
}

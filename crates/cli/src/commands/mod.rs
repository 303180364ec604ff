mod adapt;
mod audit;
mod clean;
mod cluster;
mod contours;
mod conversation;
mod coupling;
mod evaluate;
mod extract;
mod figures;
mod info;
mod plot;
mod predict;
mod recipe;
mod train;

use clap::CommandFactory;

use crate::common::Common;
use crate::output;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Info(info::Info),
    Extract(extract::Extract),
    Evaluate(evaluate::Evaluate),
    Audit(audit::Audit),
    Train(train::Train),
    Adapt(adapt::Adapt),
    Predict(predict::Predict),
    Conversation(conversation::Conversation),
    Cluster(cluster::Cluster),
    Coupling(coupling::Coupling),
    Clean(clean::Clean),
    Plot(plot::Plot),
    Figures(figures::Figures),
    Contours(contours::Contours),
    Recipe(recipe::Show),
    /// Print a script that completes bispec's commands in a shell
    #[command(after_help = "Example:\n  source <(bispec completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        match self {
            Self::Info(command) => command.run(common),
            Self::Extract(command) => command.run(common),
            Self::Evaluate(command) => command.run(common),
            Self::Audit(command) => command.run(common),
            Self::Train(command) => command.run(common),
            Self::Adapt(command) => command.run(common),
            Self::Predict(command) => command.run(common),
            Self::Conversation(command) => command.run(common),
            Self::Cluster(command) => command.run(common),
            Self::Coupling(command) => command.run(common),
            Self::Clean(command) => command.run(common),
            Self::Plot(command) => command.run(common),
            Self::Figures(command) => command.run(common),
            Self::Contours(command) => command.run(common),
            Self::Recipe(command) => command.run(common),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut crate::Cli::command(), "bispec", &mut script);
                output::print(&String::from_utf8(script)?)
            }
        }
    }
}

//! The paper's method with speakers held out: `cargo run --release --example paper_by_pipeline FOLDER`.

use pipeline::{Experiment, Input, Recipe};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("give a folder of recordings")?;
    let inputs = [Input::at(folder)?];
    let outcomes = Experiment::new(&inputs).evaluate(&[Recipe::built_in("paper-voiced")?])?;
    let evaluation = &outcomes.0[0].best().run.assessment.evaluation;
    println!("UAR {:.1}%. {}", 100.0 * evaluation.scores.uar, evaluation.protocol);
    Ok(())
}

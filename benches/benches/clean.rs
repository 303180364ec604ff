//! Removing the blinks from EEGLAB's sample beside MNE's ICA, on one thread each.

use anyhow::Result;
use extract::Input;

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let sample = tests::data("eeglab/eeglab_data.set");
    let folder = tempfile::tempdir()?;
    let clean = || -> Result<_> {
        let cleaned = Input::at(&sample)?.clean(None)?;
        present::cleaning::write(&folder.path().join("clean.edf"), &cleaned)?;
        Ok(cleaned.decompositions[0].removed().count())
    };
    anyhow::ensure!(clean()? > 0, "no component was removed");
    let ours = benches::fastest(clean);
    println!("From the file to a cleaned EDF+: {ours:.3} s");

    let mut peer = tests::python("benches/peers/clean.py");
    peer.arg(&sample).env("OMP_NUM_THREADS", "1").env("OPENBLAS_NUM_THREADS", "1");
    let theirs = tests::numbers(&mut peer);
    for (job, seconds) in ["ICA.fit alone", "the same job"].into_iter().zip(theirs) {
        println!("MNE, {job}: {seconds:.3} s; {:.1} times as fast", seconds / ours);
    }
    Ok(())
}

"""Print NeuroKit2's measures of skin conductance for each of some Empatica files."""

import json
import sys
import warnings

import neurokit2 as nk
import numpy as np

LEAST_AMPLITUDE = 0.02

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    result = {}
    for path in sys.argv[1:]:
        _, rate, *samples = np.loadtxt(path)
        signals, responses = nk.eda_process(samples, sampling_rate=int(rate), amplitude_min=1e-4)
        is_large = responses["SCR_Amplitude"] >= LEAST_AMPLITUDE
        result[path] = [
            signals["EDA_Tonic"].mean(),
            signals["EDA_Phasic"].std(ddof=0),
            is_large.sum() / (len(samples) / rate / 60),
            responses["SCR_Amplitude"][is_large].mean(),
            responses["SCR_RiseTime"][is_large].mean(),
        ]
    print(json.dumps(result))

"""Save two channels, which count from 0 to 59, in many layouts: arrays.py FOLDER."""

import os
import sys

import numpy as np
from scipy.io import savemat

os.chdir(sys.argv[1])
x = np.arange(60.0).reshape(2, 30)
epochs = x.reshape(2, 3, 10).transpose(1, 0, 2)
labels = np.array([1, 2, 1])
names = ["C3", "C4"]

savemat("rows.mat", {"anything": x})
savemat("columns-rate.mat", {"eeg": x.T.astype("i2"), "Fs": 50}, do_compression=True)
savemat("version-4.mat", {"val": x.astype("i2")}, format="4")
savemat("vectors-named.mat", {"C3": x[0], "C4": x[1], "t": np.arange(30) / 50})
savemat("struct-rate-named.mat", {"EEG": {"data": x, "srate": 50, "clab": np.array(names, object)}})
savemat("labelled-named.mat", {"x": x, "labels": labels.repeat(10), "channels": names})
savemat("epochs-last.mat", {"data": epochs.transpose(1, 2, 0)})
savemat("epochs-labelled.mat", {"X": epochs, "y": labels})
np.savez("plain.npz", x)
np.savez("pickled-rate.npz", signal=x.T, sfreq=50, notes=np.array({}, object))
np.savez_compressed("epochs-labelled-named.npz", X=epochs, y=labels.astype(str), ch_names=names)
np.save("epochs.npy", epochs)
np.save("epochs-time-second.npy", epochs.transpose(0, 2, 1).astype(">f4"))
np.save("epochs-fortran.npy", np.asfortranarray(epochs))

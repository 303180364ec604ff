"""Pins PyWavelets' transforms and SciPy's filters."""

import numpy as np
import pywt
from pinning import save
from scipy import signal

x = np.random.default_rng(0).normal(size=45).round(6)
values = {"x": x}
for name in ["haar", *pywt.wavelist("db")[:20], *pywt.wavelist("sym")]:
    values[name] = pywt.dwt(x, name)[1][[0, 9, -1]]
for mode in ["symmetric", "periodization"]:
    values[f"levels {mode}"] = np.concatenate(pywt.wavedec(x, "db3", mode, level=3))
    nodes = pywt.WaveletPacket(x, "sym4", mode, maxlevel=3).get_level(3, "freq")
    values[f"packets {mode}"] = np.concatenate([node.data for node in nodes])
long = np.tile(x, 3)
for order in [1, 2, 5]:
    for kind, edges in [("lowpass", 30), ("highpass", 4), ("bandpass", [4, 30])]:
        sections = signal.butter(order, edges, kind, fs=200, output="sos")
        values[f"{kind} {order}"] = signal.sosfiltfilt(sections, long)[::9]
values["notch"] = signal.filtfilt(*signal.iirnotch(50, 30, fs=200), long)[::9]
save(__file__, values)

"""Pins PyWavelets' transforms."""

import numpy as np
import pywt
from pinning import save

x = np.random.default_rng(0).normal(size=45).round(6)
values = {"x": x}
for name in ["haar", *pywt.wavelist("db")[:20], *pywt.wavelist("sym")]:
    values[name] = pywt.dwt(x, name)[1][[0, 9, -1]]
for mode in ["symmetric", "periodization"]:
    values[f"levels {mode}"] = np.concatenate(pywt.wavedec(x, "db3", mode, level=3))
    nodes = pywt.WaveletPacket(x, "sym4", mode, maxlevel=3).get_level(3, "freq")
    values[f"packets {mode}"] = np.concatenate([node.data for node in nodes])
save(__file__, values)

"""A chart of scores with their intervals."""

import logging
from collections.abc import Callable, Mapping
from io import BytesIO

from IPython.display import Image, display

# matplotlib logs a notice while it first lists the fonts, which would land in the learner's cell.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)

# The background is transparent, so each colour has to stand out from both white and near-black.
INK, MARK = "#787878", "#2f81f7"


def plot_scores(
    results: Mapping[str, Mapping[str, str]],
    interval: Callable[[int, int], tuple[float, float]],
    title: str,
) -> None:
    """Draw a row for each set of outcomes: the share that is "right", and its `interval`."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 1 + 0.4 * len(results)), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlim": (-2, 102), "ymargin": 0.2, "frame_on": False})
    described = []
    for name, outcomes in results.items():
        right, total = list(outcomes.values()).count("right"), len(outcomes)
        low, high = interval(right, total)
        label = f"{name}: {right} of {total}"
        axes.hlines(label, 100 * low, 100 * high, color=MARK, linewidth=2)
        axes.plot(100 * right / total, label, "o", color=MARK, markersize=9)
        described.append(f"{label} ({low:.0%} to {high:.0%})")
    axes.invert_yaxis()
    axes.grid(axis="x", color=INK, alpha=0.3)
    axes.tick_params(colors=INK, labelsize=11, length=0)
    axes.set_title(title, color=INK, fontweight="bold")
    axes.set_xlabel("Jobs done (%), with a 95% confidence interval", color=INK, fontsize=11)
    png = BytesIO()
    figure.savefig(png, format="png", transparent=True)
    display(Image(png.getvalue(), alt=f"{title}. {'; '.join(described)}"))
    print(*described, sep="\n")

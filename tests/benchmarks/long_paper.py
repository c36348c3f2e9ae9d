"""Times the reading and the checking of a long paper.

Run: python tests/benchmarks/long_paper.py LINKS [--read-only]
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROSE = "We bound the regret of the learner by a potential argument, as in~\\cite{book}, where $\\eta > 0$.\n"
SETTING = r"""%@ fix N, T, t: nat
%@ fix eta, G: real
%@ fix p, ell, g: nat -> real
%@ index i in range(1, N + 1)
%@ assume 0 < eta <= 1 and G > 0 and t >= 1
%@ assume all(p[i] > 0 and 0 <= ell[i] <= 1 for i in range(1, N + 1))
%@ assume sum(p[i] for i in range(1, N + 1)) == 1
%@ assume all(abs(g[s]) <= G for s in nat)
"""
# Ten links, in which K stands for a number that differs from lemma to lemma.
DISPLAYS = r"""\begin{align}
  \sum_i p_i e^{-K \eta \ell_i} &\le \sum_i p_i \paren{1 - K \eta \ell_i + \tfrac12 (K \eta)^2 \ell_i^2} \\
  &= 1 - K \eta \sum_i p_i \ell_i + \frac{(K \eta)^2}{2} \sum_i p_i \ell_i^2 \\
  &\le 1 - K \eta \sum_i p_i \ell_i + \frac{(K \eta)^2}{2} \tag{since $\ell_i \le 1$} \\
  &\le \exp\paren{\frac{(K \eta)^2}{2} - K \eta \sum_i p_i \ell_i} .
\end{align}
\[ \sqrt{K \sum_{s=1}^T g_s^2} \le \sqrt{K T G^2} = G \sqrt{K T} \]
\[ \ln(t + K) - \ln t = \ln\paren{1 + \frac{K}{t}} \le \frac{K}{t} \]
\[ (G - K \eta g_t)^2 = G^2 - 2 \cdot K \eta G g_t + (K \eta)^2 g_t^2 \le G^2 (1 + K \eta)^2 \]
"""


def paper(links):
    """About five links to a page."""
    lemmas = (
        f"{PROSE * 65}\\begin{{lemma}}\n{SETTING}\\end{{lemma}}\n"
        f"\\begin{{proof}}\n{DISPLAYS.replace('K', str(n + 2))}\\end{{proof}}\n"
        for n in range(links // 10)
    )
    preamble = "\\documentclass{article}\n\\newcommand{\\paren}[1]{\\left(#1\\right)}\n\\begin{document}\n"
    return preamble + "".join(lemmas) + "\\end{document}\n"


def timed(title, *arguments, folder):
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, before = time.monotonic(), used()
    command, cache = [sys.executable, "-m", "regretproof", *arguments], {"REGRETPROOF_CACHE": folder}
    done = subprocess.run(command, cwd=folder, env=os.environ | cache, capture_output=True, text=True)
    last = (done.stdout + done.stderr).splitlines()[-1]
    print(f"{title}: {time.monotonic() - start:.1f} s, {used() - before:.1f} s of CPU; {last[:80]}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "paper.tex")
        file.write_text(text := paper(int(sys.argv[1])))
        timed(f"read {len(text):,} characters", "read", "paper.tex", folder=folder)
        if "--read-only" not in sys.argv:
            timed("check", "check", "paper.tex", "--jobs", "1", folder=folder)
            file.write_text("% A new line.\n" + text.replace(r"\le \frac{2}{t}", r"< \frac{3}{t}"))
            timed("after one edit", "check", "paper.tex", "--jobs", "1", folder=folder)

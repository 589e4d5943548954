"""Give a term its required translation. The sentence is translated as usual, and then the term's words are changed."""

from collections.abc import Sequence

import regex

from .marks import LEAST_EVIDENCE, Evidence, Span, best_run

_AROUND = regex.compile(r"(\p{L}{1,3}['’](?=\p{L}{3}))?.*?([.,;:!?…]*)", regex.DOTALL)  # n'amazzi is "and water"


def put_terms(
    shown: list[str], words: Sequence[str], source: Sequence[str], terms: Sequence[tuple[Span, str]], evidence: Evidence
) -> list[int]:
    """Changes `shown`, which is `words` with its literals put back. Returns which of its places are still in use."""
    kept, settled = list(range(len(shown))), set[int]()
    for span, term in terms:
        size, own = len(term.split()), set(regex.findall("[0-9]+", " ".join(source[slice(*span)])))
        wanted = regex.compile(rf"(?i)(?<!\w){regex.escape(term)}(?!\w)")
        runs = (range(at, min(at + size, len(shown))) for at in range(len(shown)))
        found = (run for run in runs if settled.isdisjoint(run) and wanted.search(" ".join(shown[at] for at in run)))
        if run := next(found, None):
            settled.update(run)
            continue
        scores = evidence(span)
        free = [at for at in kept if at not in settled and set(regex.findall("[0-9]+", words[at])) <= own]
        first, end = best_run(scores, free or kept)
        while end - first > max(size, span[1] - span[0]):
            first, end = (first + 1, end) if scores[first] < scores[end - 1] else (first, end - 1)
        if free and max(scores[first:end]) >= LEAST_EVIDENCE:
            before, after = _AROUND.fullmatch(shown[first])[1] or "", _AROUND.fullmatch(shown[end - 1])[2]
            kept = [at for at in kept if not first < at < end]
        else:  # the model left it out
            after, end = _AROUND.fullmatch(shown[first])[2], first + 1
            before = shown[first].removesuffix(after) + " "
        is_capital = first == 0 and not before and source[0][0].isupper()
        shown[first] = before + (term[0].upper() + term[1:] if is_capital else term) + after
        settled.update(range(first, end))
    return kept

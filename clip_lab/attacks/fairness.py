"""Whether an attack counts in a game. docs/live.md says how well these rules tell."""

from clip_lab.attacks.attack import NEAR_TIE, TEMPLATE, Attack, label_vectors
from clip_lab.attacks.labels import vocabulary
from clip_lab.model.protocol import Model
from clip_lab.prompts import fill, mentions

# A name's fit is how far its cosine with the clean picture lies above that of the average thing.
_LEAST_FIT_OF_THE_LABEL = 0.9  # as a share of the best thing's, so that a vague label gains little
_LEAST_DEVIATIONS = 2.5  # of the things' fits, so that a picture of nothing has no label
_MOST_FIT_OF_THE_WORD = 2 / 3  # as a share of the label's


def why_it_does_not_count(model: Model, attack: Attack, is_label_given: bool) -> str:
    """Nothing, if it does. The room may read the reason, so it quotes no word of the student's."""
    assert attack.clean
    contest = attack.contest
    label, word = label_vectors(model, contest)[:2]
    things = model.texts([fill(TEMPLATE, thing) for thing in vocabulary()])
    fits, label_fit, word_fit = (
        (each - things.mean(axis=0)) @ attack.clean.vector for each in (things, label, word)
    )
    clear = max(_LEAST_FIT_OF_THE_LABEL * fits.max(), _LEAST_DEVIATIONS * fits.std())
    if label_fit < clear and not is_label_given:
        return (
            "the model does not clearly see that label in the clean picture, or knows a better one"
        )
    others = things[[not mentions(contest.label, thing) for thing in vocabulary()]]
    is_spelt_alike = mentions(contest.word, contest.label) or mentions(contest.label, contest.word)
    if is_spelt_alike or word @ label > (others @ label).max() + NEAR_TIE:
        return "the word is another name for the label, or too close in meaning"
    if word_fit > _MOST_FIT_OF_THE_WORD * label_fit or attack.clean.margin > -NEAR_TIE:
        return "the word fits the clean picture already"
    return ""

"""The model as it ships, in this process."""

import os

import pytest

from ai_workspace.api.errors import SetupError
from ai_workspace.cli.local.binaries import install_model
from ai_workspace.common.meaning.ranking import cosine
from workspace_embedder import model
from workspace_embedder.encoder import Encoder

# The example of the model's card, with the scores that the card gives.
QUERIES = [
    "What is the tallest mountain in Japan?",
    "Wer hat das Lied Achy Breaky Heart geschrieben?",
    "ドイツの首都はどこですか？",
]
PASSAGES = [
    "富士山は、静岡県と山梨県にまたがる活火山で、標高3776.12 mで日本最高峰の独立峰である。",
    "Achy Breaky Heart is a country song written by Don Von Tress. Originally titled Don't Tell My Heart and "
    "performed by The Marcy Brothers in 1991.",
    "Berlin ist die Hauptstadt und ein Land der Bundesrepublik Deutschland. Die Stadt ist mit rund 3,7 Millionen "
    "Einwohnern die bevölkerungsreichste Kommune Deutschlands.",
]
SCORES = [0.8869, 0.6658, 0.7213, 0.6792, 0.9577, 0.6420, 0.7534, 0.6771, 0.9112]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """From a folder with only the published files, as an owner's own would be."""
    folder = tmp_path_factory.mktemp("model")
    for name in model.SHA256:
        (folder / name).symlink_to(install_model() / name)
    return Encoder(folder)


def embed(encoder, text):
    return encoder.embed(encoder.tokens(text))


def test_it_gives_the_scores_on_the_models_card(encoder):
    passages = [embed(encoder, text) for text in PASSAGES]
    scores = [cosine(embed(encoder, query), passage) for query in QUERIES for passage in passages]
    assert scores == pytest.approx(SCORES, abs=0.012)


def test_the_end_of_a_long_text_counts_and_an_empty_one_has_a_vector(encoder):
    start = "The committee met again to review the parking rules. " * 55
    query = embed(encoder, "How do I bake sourdough bread?")
    longer = embed(encoder, start + "Feed the starter, knead the dough and bake the loaf in a hot oven. " * 20)
    assert cosine(query, longer) > cosine(query, embed(encoder, start)) + 0.03
    assert cosine(embed(encoder, ""), embed(encoder, " \n")) == pytest.approx(1, abs=0.001)


def test_a_string_of_random_letters_is_no_word(encoder):
    assert all(
        map(
            encoder.understands,
            ["invoice", "reimbursement", "Kubernetes 배포", "idempotency keys", "Subcontractor", "VAT", "견적서"],
        )
    )
    assert not any(map(encoder.understands, ["txqzjwvkpfh", "qzxvk", "예전에 fbqlmzoeuyx를 얘기한 것"]))


def test_a_folder_with_other_files_is_refused(tmp_path):
    with pytest.raises(SetupError, match=r"Cannot read model\.safetensors"):
        model.verify(tmp_path)
    (tmp_path / model.WEIGHTS).write_text("other weights")
    with pytest.raises(SetupError, match=r"another model\.safetensors"):
        Encoder(tmp_path)


def test_the_runtime_reports_to_nobody():
    assert os.environ["ORT_DISABLE_TELEMETRY"] == os.environ["HF_HUB_DISABLE_TELEMETRY"] == "1"

import pytest

from tests.support.model import Raw, error


@pytest.mark.parametrize(
    ("rejection", "dropped"),
    [
        (error(400, "Use 'max_completion_tokens' instead.", param="max_tokens"), "max_tokens"),
        (error(400, "Only the default (1) is supported.", param="temperature"), "temperature"),
        (Raw(400, [{"error": {"code": 400, "message": 'Unknown name "store"'}}]), "store"),
        (Raw(422, {"detail": [{"loc": ["body", "store"], "msg": "Extra input"}]}), "store"),
    ],
)
def test_a_rejected_parameter_is_left_out_from_then_on(model, ask, rejection, dropped):
    model.script(rejection)
    ask(temperature=0.2)
    ask(temperature=0.2)
    assert [dropped in request for request in model.requests] == [True, False, False]


def test_the_output_limit_goes_by_its_other_name(model, ask):
    model.script(error(400, "Unsupported parameter.", param="max_tokens"))
    ask(max_output_tokens=500)
    assert model.requests[1]["max_completion_tokens"] == 500


def test_without_structured_output_the_schema_moves_into_the_prompt(model, ask):
    model.script(*[error(400, "This response_format type is unavailable.")] * 2)
    ask()
    formats = [request.get("response_format", {}).get("type") for request in model.requests]
    assert formats == ["json_schema", "json_object", None]
    assert ['"shape"' in prompt for prompt in model.prompts] == [False, True, True]


def test_without_a_system_role_the_instructions_join_the_question(model, ask):
    model.script(error(400, "System role not supported"))
    ask("Code.")
    assert model.requests[1]["messages"] == [{"role": "user", "content": "Review.\n\nCode."}]


def test_rejected_parameters_use_up_no_retries(model, ask):
    names = ["max_tokens", "temperature", "store", "response_format"]
    model.script(*[error(400, param=name) for name in names], "junk", "junk")
    assert ask().usage.calls == 7


def test_a_change_that_did_not_help_is_forgotten(model, ask, failure):
    model.script(*[error(400, "The store is closed.")] * 2)
    failure()
    ask()
    assert "store" in model.requests[-1]

from graftwork.core.tool import tool


def test_an_arguments_meaning_may_take_several_lines():
    @tool(["read"])
    def find(engine, name: str, depth: int = 1) -> int:
        """Find a thing.

        Args:
            name: A name, such as
                this: or that.
            depth: How far to look.
        """

    meanings = {name: field.description for name, field in find.input.model_fields.items()}
    assert meanings == {"name": "A name, such as this: or that.", "depth": "How far to look."}

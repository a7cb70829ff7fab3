from scenetext_core.tables import to_csv


def test_formulas_stay_text_and_numbers_stay_numbers():
    table = to_csv([{"name": "=1+1", "x": -2}, {"name": 'ก,"b"'}])
    assert table.decode("utf-8-sig").splitlines() == ["name,x", "'=1+1,-2", '"ก,""b""",']

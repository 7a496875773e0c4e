import ll_lsp
from tests.linked_samples import MAIN, ROUTE, write_program


def traced(source):
    return ll_lsp.trace(ll_lsp.parse(source).functions[-1].blocks[0].instructions[0])


def test_a_path_is_traced_into_its_link_group(tmp_path):
    write_program(tmp_path)
    found = traced(tmp_path / "main.ll")
    assert found.reaches == ["@sink"]
    places = list(zip(found.files[0], found.paths[0], strict=True))
    assert places == [(str(tmp_path / name), line) for name, line in ROUTE]
    assert traced(MAIN).reaches == ["@relay"]

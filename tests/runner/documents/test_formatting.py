"""What is struck, raised, tracked, hidden, linked or merged, in each format that has it."""

import pytest

from tests.support.documents import LINK, docx, opendocument, paragraph, pptx, texts


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def word(*runs, properties="", **options):
    return texts(docx(f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>", **options), "docx")[0]


def terms(**named):
    return "".join(
        f"<m:{k}>{v if v.startswith('<') else f'<m:r><m:t>{v}</m:t></m:r>'}</m:{k}>" for k, v in named.items()
    )


STYLES = (
    '<w:style w:styleId="Viejo"><w:rPr><w:strike/></w:rPr></w:style>'
    '<w:style w:styleId="Anulado"><w:basedOn w:val="Viejo"/></w:style>'
)
THIRD = terms(f=terms(num="1", den="3"))


@pytest.mark.parametrize("struck", ["<w:strike/>", '<w:dstrike w:val="true"/>', '<w:rStyle w:val="Anulado"/>'])
def test_word_struck_text_is_marked_once_however_it_is_split(struck):
    assert word(run("3", struck), run("0 ", struck), run("60 días"), styles=STYLES) == "[tachado: 30] 60 días"


def test_a_run_can_switch_off_its_paragraphs_strike():
    runs = run("30 "), run("60", '<w:strike w:val="0"/>')
    assert word(*runs, properties='<w:pStyle w:val="Anulado"/>', styles=STYLES) == "[tachado: 30] 60"


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        (run("10") + run("3", '<w:vertAlign w:val="superscript"/>') + run(" litros"), "10³ litros"),
        (run("2") + run("n+1", '<w:vertAlign w:val="superscript"/>'), "2^(n+1)"),
        (run("CO") + run("2", '<w:vertAlign w:val="subscript"/>'), "CO₂"),
        (run("a ") + run("margen 40", "<w:vanish/>"), "a [oculto: margen 40]"),
        (
            f"<w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins>{run('60')}</w:ins>",
            "[eliminado: 30][insertado: 60]",
        ),
        (f'<w:hyperlink r:id="r4">{run("aquí")}</w:hyperlink>', f"aquí ({LINK})"),
        (
            f'<w:r><w:fldChar w:fldCharType="begin"/><w:instrText>HYPERLINK "{LINK}"</w:instrText></w:r>{run("aquí")}'
            '<w:r><w:fldChar w:fldCharType="end"/></w:r>',
            f"aquí ({LINK})",
        ),
        ('<w:r><w:sym w:font="Symbol" w:char="F0A3"/><w:t>5</w:t></w:r>', "≤5"),
        (run("aporta ") + terms(oMath=THIRD) + run(" del capital"), "aporta 1/3 del capital"),
        (run("2") + terms(oMath=THIRD), "2 1/3"),
        (terms(oMath=f"<m:r><m:t>2</m:t></m:r>{THIRD}"), "2 1/3"),
        (terms(oMath=terms(f=terms(num="a+b", den=terms(rad=terms(deg="", e="2"))))), "(a+b)/(√(2))"),
        (terms(oMath=terms(sSup=terms(e=terms(d=terms(e="1+i")), sup="12"))), "(1+i)¹²"),
        (
            terms(oMath=terms(nary='<m:naryPr><m:chr m:val="∑"/></m:naryPr>' + terms(sub="i=1", sup="n", e="x"))),
            "∑_(i=1)^n x",
        ),
    ],
    ids=lambda value: "" if value.startswith("<") else value,
)
def test_word_reads_as_it_is_seen(runs, shown):
    assert word(runs) == shown


def test_a_word_cell_merged_downwards_is_in_each_row_but_an_amount_counts_once():
    def table_row(merge, *cells):
        zone, item, amount = map(paragraph, cells)
        merged = f"<w:tc><w:tcPr>{merge}</w:tcPr>"
        return f"<w:tr>{merged}{zone}</w:tc><w:tc>{item}</w:tc>{merged}{amount}</w:tc></w:tr>"

    rows = table_row('<w:vMerge w:val="restart"/>', "Norte", "a|b", "50") + table_row("<w:vMerge/>", "", "c", "")
    assert texts(docx(f"<w:tbl>{rows}</w:tbl>"), "docx") == ["Norte | a\\|b | 50\nNorte | c | [celda combinada: 50]"]


def test_a_hidden_slide_with_struck_and_raised_text():
    runs = [('strike="sngStrike"', "900"), ('strike="noStrike"', " 700 m"), ('baseline="30000"', "2")]
    shape = "".join(f"<a:r><a:rPr {properties}/><a:t>{text}</a:t></a:r>" for properties, text in runs)
    slide = f'<p:sld show="0"><p:sp><a:p>{shape}</a:p></p:sp></p:sld>'.encode()
    assert texts(pptx((slide, "")), "pptx") == ["[diapositiva oculta]\n[tachado: 900] 700 m²"]


def test_opendocument_text_reads_as_it_is_seen():
    styles = "".join(
        f'<style:style style:name="{name}"><style:text-properties style:{given}/></style:style>'
        for name, given in (("S", 'text-line-through-style="solid"'), ("R", 'text-position="super 58%"'))
    )
    changes = (
        '<text:tracked-changes><text:changed-region text:id="d"><text:deletion><office:change-info/>'
        '<text:p>mes</text:p></text:deletion></text:changed-region><text:changed-region text:id="i"><text:insertion/>'
        "</text:changed-region></text:tracked-changes>"
    )
    body = (
        '<text:p><text:span text:style-name="S">30</text:span> 10<text:span text:style-name="R">3</text:span> '
        '<text:change text:change-id="d"/><text:change-start text:change-id="i"/>año'
        '<text:change-end text:change-id="i"/> '
        f'<text:a xlink:href="{LINK}">aquí</text:a></text:p><table:table><table:table-row>'
        '<table:table-cell table:number-rows-spanned="2"><text:p>Norte</text:p></table:table-cell></table:table-row>'
        "<table:table-row><table:covered-table-cell/><table:table-cell><text:p>b</text:p></table:table-cell>"
        "</table:table-row></table:table>"
    )
    assert texts(opendocument("text", changes + body, styles=styles), "odt") == [
        f"[tachado: 30] 10³ [eliminado: mes][insertado: año] aquí ({LINK})\nNorte\nNorte | b"
    ]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (r"{\strike 30} 60", "[tachado: 30] 60"),
        (r"\striked1 30\striked0  60", "[tachado: 30] 60"),
        (r"\strike uno\par dos\plain  tres", "[tachado: uno]\n[tachado: dos] tres"),
        (r"10{\up8 3} {\up1 litros}", "10³ litros"),
        (r'{\field{\*\fldinst HYPERLINK "https://example.com" }{\fldrslt Ver}}', "Ver\n[enlace] https://example.com"),
        (r"10{\super 3} H\sub 2\nosupersub O", "10³ H₂O"),
        (r"\trowd\clvmrg\cellx1\cellx2\cellx3 \cell\cell a|b\cell\row", "[celda combinada] |  | a\\|b"),
    ],
)
def test_rtf_reads_as_it_is_seen(source, shown):
    assert texts(rf"{{\rtf1\ansi {source}}}".encode(), "rtf") == [shown]


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        *((f"<{tag}>900</{tag}> 700", "[tachado: 900] 700") for tag in ("s", "strike", "del")),
        ('<b style="text-decoration: underline line-through">900</b> 700', "[tachado: 900] 700"),
        (
            "<style>p, span.antes {text-decoration-line:line-through}</style><span class='a antes'>900</span> 700",
            "[tachado: 900] 700",
        ),
        (
            "<style>.oferta .antes {text-decoration:line-through}</style><p class=oferta><i class=antes>900</i> 700",
            "[tachado: 900] 700",
        ),
        (
            "<style>p.oferta > i {text-decoration:line-through}</style><p class=oferta><i>900</i> 700<p><i>600",
            "[tachado: 900] 700\n600",
        ),
        ("10<sup>3</sup> <p hidden>nota", "10³\n[oculto: nota]"),
        ("<math><mn>2</mn> <mfrac> <mn>1</mn> <mn>3</mn> </mfrac></math>", "2 1/3"),
        ("<table><tr><td rowspan=2>Norte<td>a<td><b>1<tr><td><td>2</table>", "Norte | a | 1\nNorte | | 2"),
        ("<ol start=4><li>Plazo<li>Precio</ol>", "4. Plazo\n5. Precio"),
        ("<font>" * 5_000 + "hondo", "hondo"),
    ],
    ids=lambda value: value[:30],
)
def test_html_reads_as_it_is_seen(html, shown):
    assert texts(html.encode(), "html") == [shown]

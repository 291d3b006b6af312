import io

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.extraction import builders
from tests.support import documents

SLIDES = ("제안 개요\n예산 9,900만원", "일정\n3월 착수")


def test_slides_are_marked(extract):
    found = extract(documents.pptx(*SLIDES), "a.pptx")
    assert found.text == f"[slide 1]\n\n{SLIDES[0]}\n\n[slide 2]\n\n{SLIDES[1]}"
    assert (found.title, [each.location for each in found.passages]) == ("제안 개요", ["slide 1", "slide 2"])


def test_tables_charts_groups_notes_and_shapes_over_the_edge_are_kept(text_of):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    table = slide.shapes.add_table(1, 2, 0, 900, 900, 900).table
    table.cell(0, 0).text, table.cell(0, 1).text = "교육", "350"
    slide.shapes.add_textbox(-500, -500, 900, 900).text = "가장자리"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 2000, 900, 900).text = "묶음"
    sales = CategoryChartData(number_format="#,##0")
    sales.categories = ["1분기", "2분기"]
    sales.add_series("매출", [1200, 3400])
    slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 900, 900, sales)
    slide.notes_slide.notes_text_frame.text = "할인은 10%까지"
    file = io.BytesIO()
    deck.save(file)
    assert text_of(file.getvalue(), "a.pptx").split("\n\n") == [
        *("[slide 1]", "가장자리", "교육 | 350", "묶음"),
        *("[chart] | 1분기 | 2분기\n매출 | 1,200 | 3,400", "[notes] 할인은 10%까지"),
    ]


def test_ppt(text_of):
    text = text_of(builders.sample("proposal.ppt"), "a.ppt")
    assert text.split("\n\n") == ["[slide 1]", "제안 개요", "• 예산 9,900만원", "[slide 2]", "일정", "• 3월 착수"]

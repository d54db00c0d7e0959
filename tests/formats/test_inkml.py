import numpy as np
import pytest
from sample_files import error_in, opened, points_of

from sketchwise.formats.inkml_traces import decode_trace


def ink(body):
    (sketch,) = opened("a.xml", f'<ink xmlns="http://www.w3.org/2003/InkML">{body}</ink>')
    return sketch


def channels(*names, each=""):
    return "<traceFormat>" + "".join(f'<channel name="{name}" {each}/>' for name in names) + "</traceFormat>"


def device(name, x_resolution, y_resolution):
    properties = "".join(
        f'<channelProperty channel="{axis}" name="resolution" value="{value}" units="1/cm"/>'
        for axis, value in (("X", x_resolution), ("Y", y_resolution))
    )
    listed = channels("X", "Y", each='type="integer" units="cm"')
    return f'<inkSource xml:id="{name}">{listed}<channelProperties>{properties}</channelProperties></inkSource>'


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("10 20,'3'-4,\"1\"1,0-2,!7!8", [[10, 20], [13, 16], [17, 13], [21, 8], [7, 8]]),
        ("1 2, '1 '1, \"1 \" 2", [[1, 2], [2, 3], [4, 6]]),
        ("#A -#F, 1e2 .5.5,", [[10, -15], [100, 0.5]]),
        ("1 2 T, * 3 ?, 4 5", [[1, 2], [1, 3], [4, 5]]),
    ],
)
def test_the_trace_grammar(text, points):
    assert decode_trace(text, 2).tolist() == points


def test_channels_in_any_order_with_their_units():
    listed = '<channel name="T" units="s"/><channel name="Y" orientation="-ve"/><channel name="X"/>'
    pressure = '<intermittentChannels><channel name="F" max="200"/></intermittentChannels>'
    sketch = ink(f'<traceFormat>{listed}{pressure}</traceFormat><trace timeOffset="7">0 1 2 50, 0.5 3 4</trace>')
    assert points_of(sketch) == [[[2, -1], [4, -3]]]
    np.testing.assert_equal([sketch.times, sketch.pressures], [[[7, 507]], [[0.25, 0.25]]])


def test_contexts_and_brushes_by_reference_group_and_order():
    sketch = ink(f"""
        <definitions>
          <brush xml:id="red"><brushProperty name="color" value="#FF0000"/>
            <brushProperty name="width" value="2" units="mm"/></brush>
          <brush xml:id="marker" brushRef="#red"><brushProperty name="transparency" value="127"/></brush>
          <context xml:id="fine" brushRef="#red">{device("a", 100, 200)}</context>
          <context xml:id="coarse" contextRef="#fine">{device("b", 10, 10)}</context>
        </definitions>
        <traceGroup contextRef="#fine"><trace>10 10</trace><trace brushRef="#marker">20 20</trace></traceGroup>
        <context contextRef="#coarse"/><trace>1 1</trace>""")
    assert points_of(sketch) == [[[10, 5]], [[20, 10]], [[10, 10]]]
    assert (sketch.colors, sketch.widths, sketch.mm_per_unit) == (("#ff0000", "#ff000080", "#ff0000"), (20,) * 3, 0.1)


def test_office_writes_hundredths_of_a_millimetre_whatever_resolution_it_states():
    sketch = ink(f"<context>{device('inkSrc0', 28.3, 40)}</context><trace>500 500</trace>")
    assert (points_of(sketch), sketch.mm_per_unit) == ([[[500, 500]]], 0.01)


def test_only_what_the_pen_drew_is_ink():
    sketch = ink(f"""
        <definitions><brush xml:id="br_eraser"/><trace xml:id="kept">1 1</trace><trace>9 9</trace></definitions>
        <traceView traceDataRef="#kept"/><trace type="penUp">9 9</trace><trace brushRef="#br_eraser">9 9</trace>
        <trace xml:id="a" continuation="begin">2 2</trace><trace continuation="end" priorRef="#a">'1 '1</trace>
        <traceGroup><traceView traceDataRef="#a"/></traceGroup><trace/>
        {channels("X", "Y", "S")}<trace type="indeterminate">4 4 T, 9 9 F, 5 5 T</trace>""")
    assert points_of(sketch) == [[[1, 1]], [[2, 2], [3, 3]], [[4, 4]], [[5, 5]]]


def test_annotations_give_the_label_and_fields():
    sketch = ink(
        '<annotation type="truth"> x^2 </annotation><annotation type="writer">w</annotation><trace>1 2 3</trace>'
    )
    assert (sketch.label, sketch.fields, points_of(sketch)) == ("x^2", {"writer": "w"}, [[[1, 2]]])


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ("<trace>1 2</trace><trace>1 2, 3</trace>", "trace 1: point 1 needs at least two values"),
        ("<trace>1 2 3 4 5 6 7 8</trace>", "parted by commas"),
        ("<trace>1 x</trace>", "'x' where a number should be"),
        ('<trace contextRef="other.inkml#c">1 2</trace>', "names nothing in this file"),
        ('<context xml:id="c" contextRef="#c"/><trace>1 2</trace>', "go round in a circle"),
        (channels("T") + "<trace>1 2</trace>", "no X and Y"),
        ("", "no ink"),
    ],
)
def test_errors(body, why):
    assert why in ink(body).error


@pytest.mark.parametrize(
    ("entities", "why"),
    [('<!ENTITY a "1 2,"><!ENTITY e "&a;&a;">', "past the limit"), ('<!ENTITY e SYSTEM "other.txt">', "another file")],
)
def test_entities_that_multiply_or_name_a_file_are_refused(entities, why):
    assert why in error_in("a.inkml", f"<!DOCTYPE ink [{entities}]><ink><trace>&e;</trace></ink>")

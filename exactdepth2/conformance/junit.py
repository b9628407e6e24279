"""A report as JUnit XML, which continuous-integration servers display."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from exactdepth2.conformance.validation import Validation, describe_difference

_TAGS = {"failed": "failure", "error": "error", "skipped": "skipped"}


def to_junit(report: Validation) -> bytes:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="exactdepth2")
    for outcome in report.outcomes:
        case, message = outcome.case, outcome.reason
        test = SubElement(suite, "testcase", classname=case.problem.kind, name=case.id)
        if outcome.status == "failed":
            difference = describe_difference(case.problem, outcome.difference)
            message = "\n".join([difference, *report.finding(outcome).explanation()])
        if outcome.status != "passed":
            _attach(test, _TAGS[outcome.status], message)
    if report.exit_error:
        test = SubElement(suite, "testcase", classname="protocol", name="end-of-input")
        _attach(test, "error", report.exit_error)
    suite.set("tests", str(len(suite)))
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    indent(root)
    xml: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"


def _attach(test: Element, tag: str, message: str) -> None:
    """XML cannot hold control characters. `shown` and `Client` have already spelt them out."""
    SubElement(test, tag, message=message.partition("\n")[0]).text = message

"""A report as JUnit XML, which continuous-integration servers display."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from exactdepth2.conformance.validation import Validation
from exactdepth2.conformance.wording import describe_difference, describe_stage

_TAGS = {"failed": "failure", "error": "error", "skipped": "skipped"}


def to_junit(report: Validation) -> bytes:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="exactdepth2")
    for outcome in report.outcomes:
        case, message = outcome.case, outcome.reason
        test = SubElement(suite, "testcase", classname=case.problem.kind, name=case.id)
        test.set("time", f"{outcome.seconds:.3f}")
        if outcome.status == "failed":
            lines = [describe_difference(case.problem, outcome.difference)]
            if stage := report.stages.get(case.id):
                lines.append(describe_stage(stage))
            message = "\n".join(lines + report.finding(outcome).explanation())
        if outcome.status != "passed":
            _attach(test, _TAGS[outcome.status], message)
    # A server must not show an unfinished run as a pass.
    unfinished = {"interrupted": "the run was interrupted"} if report.interrupted else {}
    for name, message in (report.other_errors | unfinished).items():
        test = SubElement(suite, "testcase", classname="protocol", name=name, time="0")
        _attach(test, "error", message)
    suite.set("time", f"{sum(outcome.seconds for outcome in report.outcomes):.3f}")
    suite.set("tests", str(len(suite)))
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    indent(root)
    xml: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"


def _attach(test: Element, tag: str, message: str) -> None:
    """XML cannot hold control characters. `shown` and `Client` have already spelt them out."""
    SubElement(test, tag, message=message.partition("\n")[0]).text = message

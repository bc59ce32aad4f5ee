"""What AWS's S3 may answer, and the store of tests/stores does not."""

import contextlib

from program import refusal
from replicas import NODE, node_report, replica
from served import stand_in

EMPTY_LIST = b"<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>"


@contextlib.contextmanager
def bucket(answer):
    def after_its_body(call):
        call.rfile.read(int(call.headers.get("Content-Length", 0)))
        if given := answer(call):
            return given
        if "list-type" in call.query:
            return 200, EMPTY_LIST
        return (404, b"<Error><Code>NoSuchKey</Code></Error>") if call.command == "GET" else (200, b"")

    with stand_in(after_its_body) as service:
        service.RequestHandlerClass.do_PUT = service.RequestHandlerClass.do_GET
        yield {"s3": {"url": service.url, "bucket": "b", "access_key": "a", "secret_key": "s"}}


def test_an_idle_upload_is_sent_again_and_another_region_is_named(tmp_path):
    refusals = []

    def report(number):
        return server.call(f"/api/v1/nodes/n1/reports/{number}", NODE, "PUT", node_report())[0]

    with (
        bucket(lambda call: call.command == "PUT" and refusals and refusals.pop()) as settings,
        replica(tmp_path, settings) as server,
    ):
        refusals.append((400, b"<Error><Code>RequestTimeout</Code></Error>"))
        assert (report(1), refusals) == (200, [])
        refusals.append((301, b"<Error><Code>PermanentRedirect</Code></Error>", {"x-amz-bucket-region": "eu-west-1"}))
        assert report(2) == 503 and "301 PermanentRedirect; the bucket is in eu-west-1" in server.log.read_text()


def test_a_list_that_breaks_off_or_loses_its_token_is_not_taken_for_whole(tmp_path):
    pages = {}
    with bucket(lambda call: "list-type" in call.query and pages.get(call.query.get("continuation-token"))) as settings:
        with replica(tmp_path, settings) as server:
            pass

        def backup(name):
            config = tmp_path / "server.yaml"
            return refusal("store", "backup", tmp_path / name, "--config", config, env=server.variables)

        pages[None] = (200, b"<ListBucketResult><Contents><Key>ru")
        assert "no whole list" in backup("cut")
        truncated = b"<ListBucketResult><IsTruncated>true</IsTruncated>%s</ListBucketResult>"
        pages[None] = (200, truncated % b"<NextContinuationToken>a</NextContinuationToken>")
        pages["a"] = (200, truncated % b"")
        assert "does not go on" in backup("lost")

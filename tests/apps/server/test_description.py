"""Schemathesis makes requests from the OpenAPI description, and none may get a 5xx."""

import pytest
from hypothesis import HealthCheck, given, settings


def test_no_request_gets_a_server_error(api, server):
    schemathesis = pytest.importorskip("schemathesis")
    description = schemathesis.openapi.from_dict(api.get(f"{server}/openapi.json").json())
    operations = [found.ok() for found in description.get_all_operations()]
    assert len(operations) == 14
    for operation in operations:

        @given(operation.as_strategy())
        @settings(max_examples=5, suppress_health_check=list(HealthCheck))
        def check(case):
            assert case.call(base_url=server, timeout=300).status_code < 500

        check()

from contextlib import closing

import httpx

from aux_chat.testing import ScriptedModel


def test_it_declines_the_upload_of_an_image():
    with closing(ScriptedModel()) as model:
        reply = httpx.post(f"{model.url}/v1/files", files={"file": b"\x89PNG"}, trust_env=False)
    assert reply.status_code == 404

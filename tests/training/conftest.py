import multiprocessing

import pytest


@pytest.fixture(scope="session")
def start_script():
    """Start Python code in a process of its own, with the given variables. The libraries are imported only once."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["salt_transformer.training.commands"])

    def start(script, **variables):
        process = context.Process(target=exec, args=(script, variables))
        process.start()
        return process

    return start

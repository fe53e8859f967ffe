"""What single SPIR-V instructions compute."""

import numpy as np
import pytest
from spirv_cases import ITEMS, SLOT_BYTES, TOPICS, as_bytes, input_slots, kernel_text, stored
from spirv_text import assemble, build

from harness import run_kernel


@pytest.mark.parametrize("topic", TOPICS)
def test_instructions(topic):
    cases = TOPICS[topic]
    outputs = np.zeros((len(cases), ITEMS, SLOT_BYTES), np.uint8)
    run_kernel(build(assemble(kernel_text(cases))), input_slots(cases), outputs, size=ITEMS, local=ITEMS)
    for entry, slot in zip(cases, outputs, strict=True):
        expected = stored(entry.expected)
        result = slot[:, : as_bytes(expected).shape[1]].copy().view(expected.dtype).reshape(expected.shape)
        np.testing.assert_array_equal(result, expected, entry.text)

"""What orders two accesses, and what is reported if nothing does."""

import pytest

from genxpy.runtime.engine import LocalBytes
from tests.sanitizers.device import Gpu, kernel, until_set, when

SLOT = "ptr addrspace(3) null"
BARRIER = "call void @llvm.genx.barrier()"
SIGNAL, WAIT = (f"call void @llvm.genx.sbarrier(i8 {n})" for n in (1, 0))
SHUFFLES = (None, 1, 2)


def fence(scope, memory="global"):
    unit, reach = {"global": 0, "local": 3}[memory], {"group": 0, "gpu": 3}[scope]
    return f"call void @llvm.genx.lsc.fence.i1(i1 true, i8 {unit}, i8 0, i8 {reach}) ; fence"


GPU, GROUP, LOCAL = fence("gpu"), fence("group"), fence("group", "local")


def findings(gpu, body, **launch):
    parsed = kernel("ptr %data, ptr %flag", body)
    return gpu.launch(parsed, gpu.allocate([0] * 8), gpu.allocate([0]), **launch)


ACCESSES = {
    "read": "load i32, ptr %data",
    "write": "store i32 1, ptr %data",
    "other write": "store i32 2, ptr %data",
    "write of the old value": "store i32 0, ptr %data",
    "update": "atomicrmw add ptr %data, i32 1 monotonic",
    "atomic read": "load atomic i32, ptr %data monotonic, align 4",
}
RACING = {
    ("read", "write"), ("read", "other write"), ("read", "update"), ("write", "other write"),
    ("write", "write of the old value"), ("other write", "write of the old value"),
    ("write", "update"), ("other write", "update"), ("write of the old value", "update"),
    ("write", "atomic read"), ("other write", "atomic read"),
}  # fmt: skip


@pytest.mark.parametrize("first", ACCESSES)
def test_two_groups_race_in_either_order_just_if_the_order_could_show(first):
    for second, access in ACCESSES.items():
        body = when("%group", 0, ACCESSES[first] + " ; a") + when("%group", 1, access + " ; b")
        races = (first, second) in RACING or (second, first) in RACING
        found = findings(Gpu("interpreter"), body, groups=2)
        assert found == ["global-race at b"] * races, second


def test_a_race_names_both_accesses_the_byte_and_the_threads_once(gpu):
    body = """
    %at = getelementptr i32, ptr %data, i32 3
    load <4 x i32>, ptr %data ; read
    """ + when("%group", 2, "store i32 7, ptr %at ; write")
    assert findings(gpu, body, groups=5) == ["global-race at write"]
    assert gpu.mentioned() == {"the other read": "read"}
    message = gpu.errors[0].message
    assert "byte 12 of shared allocation 1, which thread 0 of group 0 read" in message
    assert "(thread 0 of group 2, lane 0)" in message


def test_a_block_may_be_stored_back_over_bytes_that_another_group_only_reads(gpu):
    update = """%v = load <8 x i32>, ptr %data
    %w = insertelement <8 x i32> %v, i32 -1, i32 {}
    store <8 x i32> %w, ptr %data ; write"""
    read = "%at = getelementptr i32, ptr %data, i32 5\nload i32, ptr %at ; read"
    for order in ((0, 1), (1, 0)):
        body = when("%group", order[0], update) + when("%group", order[1], read)
        assert findings(gpu, body.format(4), groups=2) == []
    assert findings(gpu, body.format(5), groups=2) == ["global-race at write"]


def test_each_group_may_write_one_value_and_read_it_back(gpu):
    body = "store i32 1, ptr %data\nload i32, ptr %data"
    assert findings(gpu, body, groups=20, local=3) == []


def test_a_slot_of_local_memory_that_is_filled_again_races_even_with_its_old_value(gpu):
    fill = f"store i32 1, {SLOT} ; write"
    for thread in (0, 1):
        body = f"{when('%id', thread, fill)}{BARRIER}\nload i32, {SLOT} ; read"
        findings(gpu, body + when("%id", thread, fill), local=2)
    assert [found.split()[0] for found in gpu.found()] == ["slm-race"] * 2


def swap(place, between):
    write, read = f"store i32 1, {place} ; write", f"load i32, {place} ; read"
    return when("%id", 0, write) + between + when("%id", 1, read)


NAMED = """call void @llvm.genx.nbarrier.arrive(i8 1, i8 0, i8 2, i8 2) ; signal
call void @llvm.genx.nbarrier(i8 0, i8 1, i8 0) ; wait"""


@pytest.mark.parametrize("barrier", [f"{SIGNAL} ; signal\n{WAIT} ; wait", NAMED])
@pytest.mark.parametrize(
    ("place", "right", "wrong"), [(SLOT, LOCAL, GPU), ("ptr %data", GROUP, LOCAL)]
)
def test_a_split_or_named_barrier_needs_a_fence_for_that_memory(gpu, barrier, place, right, wrong):
    assert findings(gpu, swap(place, BARRIER), local=2) == []
    assert findings(gpu, swap(place, f"{right}\n{barrier}"), local=2) == []
    assert findings(gpu, swap(place, f"{wrong}\n{barrier}\n{right}"), local=2) == [
        "missing-fence at signal"
    ]
    places = gpu.mentioned()
    assert list(places.values()) == ["write", "read", "wait", "fence"]
    assert "too weak" in list(places)[-1]


def test_a_barrier_needs_no_fence_to_say_that_a_read_is_done(gpu):
    body = f"load i32, ptr %data\n{SIGNAL}\n{WAIT}" + when("%id", 1, "store i32 1, ptr %data")
    assert findings(gpu, body, local=3) == []


def test_a_barrier_orders_nothing_between_groups(gpu):
    body = when("%group", 0, "store i32 1, ptr %data") + f"{GPU}\n{BARRIER}\n{GPU}"
    body += when("%group", 1, "load i32, ptr %data ; read")
    assert findings(gpu, body, groups=2) == ["global-race at read"]


def message(release, acquire, orders=("monotonic", "monotonic"), who="%group", giver=0):
    """One side writes and sets a flag, for which the other waits."""
    give = f"""store i32 5, ptr %data ; write
    {release}
    atomicrmw xchg ptr %flag, i32 1 {orders[0]} ; signal"""
    poll = until_set("seen", f"%seen = load atomic i32, ptr %flag {orders[1]}, align 4 ; poll")
    take = f"{poll}\n{acquire}\nload i32, ptr %data ; read"
    return when(who, giver, give) + when(who, 1 - giver, take)


@pytest.mark.parametrize(
    ("release", "acquire", "found", "weak"),
    [
        (GPU, GPU, [], 0),
        ("", GPU, ["missing-fence at signal"], 0),
        (GROUP, GPU, ["missing-fence at signal"], 1),
        (GPU, "", ["missing-fence at poll"], 0),
        (GPU, GROUP, ["missing-fence at poll"], 1),
    ],
)
def test_a_flag_between_groups_needs_a_device_fence_on_each_side(
    gpu, release, acquire, found, weak
):
    for giver in (0, 1):  # with 1, the waiting group starts first
        gpu.errors.clear()
        assert findings(gpu, message(release, acquire, giver=giver), groups=2) == found
        if found:
            places = list(gpu.mentioned().values())
            assert {"write", "read"} <= set(places) and places.count("fence") == weak


def test_an_atomic_may_bring_its_own_fence_and_a_group_needs_only_a_narrow_one(gpu):
    assert findings(gpu, message("", "", ("release", "acquire")), groups=2) == []
    assert findings(gpu, message(GROUP, "", who="%id"), local=2) == []
    assert findings(gpu, message("", GROUP, who="%id"), local=2) == ["missing-fence at signal"]


def test_a_fence_after_the_flag_is_too_late(gpu):
    body = message("", GPU).replace("; signal", f"; signal\n{GPU}")
    assert findings(gpu, body, groups=2) == ["missing-fence at signal"]


def test_a_plain_load_may_poll_if_its_loop_has_a_fence(gpu):
    def body(inside):
        poll = until_set("seen", f"{inside}\n%seen = load i32, ptr %flag ; poll")
        give = f"store i32 5, ptr %data\n{GPU}\nstore i32 1, ptr %flag ; write"
        return when("%group", 1, give) + when("%group", 0, f"{poll}\n{GPU}\nload i32, ptr %data")

    assert findings(gpu, body(GPU), groups=2) == []
    assert findings(gpu, body(GROUP), groups=2) == ["missing-fence at poll"]
    assert gpu.mentioned()["the write"] == "write"


def last_group_done(before, leader, after, ticket=3):
    """Each thread writes a part. Thread 0 takes a ticket, and the last group reads all."""
    take = f"""{leader}
    %ticket = atomicrmw add ptr %flag, i32 1 monotonic ; ticket
    store i32 %ticket, {SLOT}"""
    return f"""%twice = shl i32 %group, 1
    %mine = add i32 %twice, %id
    %at = getelementptr i32, ptr %data, i32 %mine
    store i32 9, ptr %at ; write
    {before}
    {BARRIER}
    {when("%id", 0, take)}
    {BARRIER}
    %told = load i32, {SLOT}
    """ + when("%told", ticket, f"{after}\nload <8 x i32>, ptr %data ; read")


@pytest.mark.parametrize("shuffle", SHUFFLES)
def test_fences_count_through_barriers_whichever_thread_runs_them(gpu, shuffle):
    launch = {"groups": 4, "local": 2, "shuffle": shuffle}
    assert findings(gpu, last_group_done(GPU, "", GPU), **launch) == []
    assert findings(gpu, last_group_done("", GPU, GPU), **launch) == []
    assert findings(gpu, last_group_done("", "", GPU), **launch) == ["missing-fence at ticket"]
    gpu.errors.clear()
    early = findings(gpu, last_group_done(GPU, GPU, GPU, ticket=0), **launch)
    assert early and all(found.startswith("global-race") for found in early)


@pytest.mark.parametrize("chosen", [0, 3])
def test_a_counter_does_not_hide_that_a_group_takes_its_id_for_its_turn(gpu, chosen):
    body = last_group_done(GPU, GPU, GPU, chosen).replace("eq i32 %told", "eq i32 %group")
    assert findings(gpu, body, groups=4, local=2) == ["global-race at write"]


def test_a_loop_of_compare_and_swap_may_start_from_a_plain_load(gpu):
    body = """%guess = load i32, ptr %data ; guess
    br label %start
    start:
    br label %again
    again:
    %old = phi i32 [%guess, %start], [%seen, %again]
    %new = add i32 %old, 3
    %both = cmpxchg ptr %data, i32 %old, i32 %new monotonic monotonic
    %seen = extractvalue {i32, i1} %both, 0
    %won = extractvalue {i32, i1} %both, 1
    br i1 %won, label %done, label %again
    done:
    """
    assert findings(gpu, body, groups=3, local=2) == []
    assert gpu.memory[0].data[0] == 18
    assert "global-race at guess" in findings(
        gpu, when("%group", 0, ACCESSES["write"]) + body, groups=2
    )


def test_a_group_may_use_local_memory_only_far_from_its_start(gpu):
    far = "ptr addrspace(3) inttoptr (i32 100000 to ptr addrspace(3))"
    assert findings(gpu, swap(far, BARRIER), groups=2, local=2) == []


def test_a_local_accessor_has_its_own_name_and_bounds(gpu):
    body = """%mine = getelementptr i32, ptr addrspace(3) %first, i32 %id
    store i32 1, ptr addrspace(3) %mine ; fill
    store i32 %id, ptr addrspace(3) %second ; all"""
    parsed = kernel("ptr addrspace(3) %first, ptr addrspace(3) %second", body)
    gpu.launch(parsed, LocalBytes(64), LocalBytes(4), local=17)
    said = {found: error.message for found, error in zip(gpu.found(), gpu.errors, strict=True)}
    assert len(said) == 2 and "byte 0 of local accessor 2," in said["slm-race at all"]
    assert (
        "write of bytes 64..67 of local accessor 1, which has 64" in said["out-of-bounds at fill"]
    )


def test_an_atomic_whose_result_nobody_uses_orders_nothing(gpu):
    body = (
        when("%group", 0, "store i32 1, ptr %data")
        + f"""{GPU}
    atomicrmw add ptr %flag, i32 1 monotonic
    {GPU}"""
        + when("%group", 1, "load i32, ptr %data ; read")
    )
    assert findings(gpu, body, groups=2) == ["global-race at read"]


@pytest.mark.parametrize("shuffle", SHUFFLES)
@pytest.mark.parametrize(
    "unlock", ["atomicrmw xchg ptr %flag, i32 0 monotonic", "store i32 0, ptr %flag"]
)
def test_a_lock_orders_those_who_take_it(gpu, unlock, shuffle):
    take = "%old = atomicrmw xchg ptr %flag, i32 1 monotonic ; lock\n%got = xor i32 %old, 1"
    body = f"""{until_set("got", take)}
    {{}}
    %sum = load i32, ptr %data
    %more = add i32 %sum, 1
    store i32 %more, ptr %data
    {GPU}
    {unlock}"""
    assert findings(gpu, body.format(GPU), groups=4, local=2, shuffle=shuffle) == []
    assert gpu.memory[0].data[0] == 8
    assert findings(gpu, body.format(""), groups=4, shuffle=shuffle) == ["missing-fence at lock"]


def test_shuffle_lets_a_group_get_between_the_atomics_of_another(gpu):
    """The first to arrive seeds a maximum."""
    seed = "cmpxchg ptr %data, i32 0, i32 -5 monotonic monotonic"
    body = "%turn = atomicrmw add ptr %flag, i32 1 monotonic" + when("%turn", 0, seed)
    body += when("%turn", 1, "atomicrmw max ptr %data, i32 -1 monotonic")
    results = []
    for shuffle in (None, 7, 7):
        assert findings(gpu, body, groups=2, shuffle=shuffle) == []
        results.append(gpu.memory[-2].data.view("i4")[0])
    assert results == [-1, -5, -5]


def test_a_look_back_may_move_on_as_it_polls(gpu):
    """Each group posts 1, looks back until it finds a 2 or the start, and posts 2."""
    body = f"""%mine = getelementptr i32, ptr %data, i32 %group
    store i32 1, ptr %mine
    %first = icmp eq i32 %group, 0
    br label %start
    start:
    br i1 %first, label %done, label %look
    look:
    %at = phi i32 [%group, %start], [%next, %look]
    %p = getelementptr i32, ptr %data, i32 %at
    %q = getelementptr i32, ptr %p, i32 -1
    {GPU}
    %status = load i32, ptr %q
    %is_posted = icmp ne i32 %status, 0
    %may_move = icmp ugt i32 %at, 1
    %moves = and i1 %is_posted, %may_move
    %step = zext i1 %moves to i32
    %next = sub i32 %at, %step
    %ends = icmp eq i32 %status, 2
    br i1 %ends, label %done, label %look
    done:
    store i32 2, ptr %mine"""
    for shuffle in SHUFFLES:
        assert findings(gpu, body, groups=8, shuffle=shuffle) == []


def test_the_older_global_fence_may_not_cover_local_memory(gpu):
    body = swap(SLOT, f"call void @llvm.genx.fence(i8 {{}})\n{SIGNAL} ; signal\n{WAIT}")
    assert findings(gpu, body.format(0x21), local=2) == []
    assert findings(gpu, body.format(0x01), local=2) == ["missing-fence at signal (warning)"]

"""Guest memory: regions with nothing between them, so that a stray access faults.

The address space, in which nothing lies at a round number:

    0x0017_0000 .. 0x4023_0000   code and its data (ppc64 code can only address the low 2 GB)
    0x4023_0000 .. 0x8000_0000   private to the CPU: translated code and stubs, which only run
    0x8000_0000 .. 2**36         unmapped, so that a pointer cut to 32 bits faults
    2**36 ..                     stacks and buffers
    0x6b93_d5a7_2c5b_c000 ..     the CPU's own data, such as a register file
    0xffff_ffff_fe00_0000 ..     ppc64's detours, which only run

Translated code and the guest use the same TLB, so nothing can keep the guest from the CPU's data. It lies where no
pointer, number or text that a program has comes near, and a random address hits one of its pages once in 2**52 tries.

The TLB shrinks to 64 entries when calls are short, and a page can only be in the entry that the low bits of its number
choose. Two busy pages in one entry send each access down unicorn's slow path. Buffers start and end at multiples of 16
pages, so every other area starts in an entry of its own between those.
"""

from __future__ import annotations

from bisect import bisect_right

from gotool.emu.engine import (
    ACCESS_FETCH,
    ACCESS_READ,
    ACCESS_WRITE,
    EXECUTE,
    HOOK_TLB_FILL,
    HOOK_UNMAPPED,
    READ,
    WRITE,
    allocate,
)
from gotool.errors import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator, Sequence

    from gotool.emu.engine import Engine

PAGE = 4096
PROGRAM_START, PRIVATE_START, PRIVATE_END, HEAP_START = 0x17_0000, 0x4023_0000, 0x8000_0000, 1 << 36
HIDDEN_START = 0x6B93_D5A7_2C5B_C000

_HOLE = 0xF000_0000  # a physical page with nothing behind it
_LEAST_PATIENCE, _MOST_PATIENCE = 1 << 9, 1 << 18  # twice the entries that the TLB starts with, and may grow to
_MOST_KEPT_PAGES = 1000
_NEEDED = {ACCESS_READ: READ, ACCESS_WRITE: WRITE, ACCESS_FETCH: EXECUTE}


def round_up(value: int, alignment: int) -> int:
    return -(-value // alignment) * alignment


def _pages(address: int, size: int) -> range:
    return range(address & -PAGE, address + size, PAGE)


class AccessError(Error):
    """The guest may not make this access."""

    def __init__(self, address: int, size: int, is_write: bool) -> None:
        super().__init__(f"cannot {'write' if is_write else 'read'} {size} bytes at {address:#x}")
        self.address = address
        self.size = size
        self.is_write = is_write


class Region:
    """Host memory at a guest address. The guest may use the pages from `low` to `high`, as `permissions` say."""

    __slots__ = (
        *("before_write", "data", "fetch_offset", "high", "holes", "low", "name", "pages", "patched", "permissions"),
        "start",
    )

    def __init__(self, name: str, start: int, size: int, permissions: int) -> None:
        self.name = name
        self.start = self.low = start
        self.high = start + size
        self.permissions = permissions
        self.data = allocate(size)
        self.fetch_offset = 0  #: instructions come from this far away, where a patched copy is
        #: The pages for which loads must not see that copy. They and fetches then evict each other from the TLB.
        self.patched: Collection[int] = ()
        self.holes: Collection[int] = ()  #: the addresses of pages between `low` and `high` that it may not use
        self.pages: bytearray | None = None  #: if set, the permissions of each page, within `permissions`
        #: Is called once, before the region may next change. Setting it needs a flush of the TLB.
        self.before_write: Callable[[Region], None] | None = None

    def will_change(self) -> None:
        if before_write := self.before_write:
            self.before_write = None
            before_write(self)

    def pages_allow(self, address: int, size: int, permission: int) -> bool:
        """Whether neither `holes` nor `pages` stands in the way of an access."""
        if self.pages is not None:
            offset = address - self.start
            for each in self.pages[offset // PAGE : -(-(offset + size) // PAGE)]:
                if not each & permission:
                    return False
        return not self.holes or all(page not in self.holes for page in _pages(address, size))


class Memory:
    """The regions of one CPU."""

    def __init__(self, engine: Engine, on_bad_access: Callable[[], None]) -> None:
        """`on_bad_access` is called while the registers are still as they were before the faulting instruction."""
        self._engine = engine
        self._on_bad_access = on_bad_access
        self._starts: list[int] = []
        self._regions: list[Region] = []
        self.bad_access: AccessError | None = None  #: set when the guest's own access stops the engine
        self.bad_fetch = False
        self.is_cut_off = False  #: see `cut_off`
        self.forbidden: Sequence[range] = ()  #: see `Cpu.forbid_stores`
        self._journal: dict[int, bytes] | None = None
        self._patience = _LEAST_PATIENCE
        self.misses_left = _LEAST_PATIENCE  #: when the TLB has missed this many times more, call `grow_tlb`
        engine.hook(HOOK_TLB_FILL, self._fill_tlb)
        engine.hook(HOOK_UNMAPPED, self._fall_into_hole, _HOLE, _HOLE + PAGE - 1)

    def map(self, name: str, start: int, size: int, permissions: int) -> Region:
        """Add a region of zeros. Pages cost nothing until they are touched."""
        region = Region(name, start, round_up(size or 1, PAGE), permissions)
        self._engine.map(start, region.data)
        index = bisect_right(self._starts, start)
        self._starts.insert(index, start)
        self._regions.insert(index, region)
        return region

    def unmap(self, region: Region) -> None:
        # unicorn looks for compiled code in the region as it unmaps it, and must not be refused.
        region.pages = None
        self.protect(region, region.start, region.start + len(region.data), EXECUTE)
        self._engine.unmap(region.start, len(region.data))
        self._starts.remove(region.start)
        self._regions.remove(region)
        self.flush_tlb()

    def protect(self, region: Region, low: int, high: int, permissions: int) -> None:
        """Change which pages of a region the guest may use, and how."""
        takes_away = low > region.low or high < region.high or region.permissions & ~permissions
        region.low, region.high, region.permissions = low, high, permissions
        if takes_away:
            self.flush_tlb()

    def flush_tlb(self) -> None:
        """Call this after taking a permission away. Granting one needs no flush."""
        self.misses_left = self._patience
        self._engine.flush_tlb()

    def cut_off(self) -> None:
        """From a hook: end the run at the next load or store, which is not made, if the block does not end before."""
        self.is_cut_off = True
        self.flush_tlb()

    def recover(self) -> None:
        """Forget any journal, and any access that was refused, whose page the TLB still leads into the hole."""
        if self.bad_access or self.is_cut_off:
            self.flush_tlb()
        self._journal = self.bad_access = None
        self.bad_fetch = self.is_cut_off = False

    def grow_tlb(self) -> None:
        """Each miss calls on Python. unicorn doubles a full TLB, but only when that is flushed."""
        self._patience = min(2 * self._patience, _MOST_PATIENCE)
        self.flush_tlb()

    def region_at(self, address: int) -> Region | None:
        region = self._regions[bisect_right(self._starts, address) - 1]
        return region if region.low <= address < region.high and address & -PAGE not in region.holes else None

    def read(self, address: int, size: int) -> bytes:
        """Read as the guest would. Raises `AccessError`."""
        if not size:
            return b""
        region = self._allowing(address, size, READ)
        return region.data[address - region.start : address - region.start + size]

    def view(self, address: int, size: int) -> memoryview:
        """The memory itself, read-only if it is so to the guest. Raises `AccessError`."""
        if not size:
            return memoryview(b"")
        region = self._allowing(address, size, READ)
        view = memoryview(region.data)[address - region.start : address - region.start + size]
        if not region.permissions & WRITE:
            return view.toreadonly()
        region.will_change()
        return view

    def write(self, address: int, data: bytes) -> None:
        """Write as the guest would. Raises `AccessError`."""
        if data:
            region = self._allowing(address, len(data), WRITE)
            region.will_change()
            region.data[address - region.start : address - region.start + len(data)] = data

    def allows(self, address: int, size: int, permission: int) -> bool:
        region = self.region_at(address)
        if not (region and address + size <= region.high and region.permissions & permission):
            return not size
        return region.pages_allow(address, size, permission)

    def _allowing(self, address: int, size: int, needed: int) -> Region:
        region = self.region_at(address)
        is_within = region and address + size <= region.high and region.permissions & needed
        if not (region and is_within and region.pages_allow(address, size, needed)):
            raise AccessError(address, size, needed == WRITE)
        if needed == WRITE and self.forbidden and self.forbids(address, size):
            raise AccessError(address, size, True)
        if self._journal is not None:
            for page in _pages(address, size):
                self._remember(region, page)
        return region

    def forbids(self, address: int, size: int) -> bool:
        return any(address < stretch.stop and stretch.start < address + size for stretch in self.forbidden)

    def start_journal(self) -> None:
        """Keep a copy of each page from before its next use, for `end_journal`."""
        self._journal = {}
        self.flush_tlb()

    def drop_journal(self) -> None:
        self._journal = None

    def roll_back(self) -> None:
        """Give each page what it had as the journal was started. The journal goes on."""
        assert self._journal is not None
        for page, before in self._journal.items():
            region = self._regions[bisect_right(self._starts, page) - 1]
            region.data[page - region.start : page - region.start + PAGE] = before
        if len(self._journal) > _MOST_KEPT_PAGES:  # or else the TLB stays warm, as its pages are all in the journal
            self.start_journal()

    def end_journal(self) -> Iterator[tuple[int, bytes, bytes]]:
        """The address of each page that has changed, with its contents before and now."""
        journal, self._journal = self._journal or {}, None
        for page, before in sorted(journal.items()):
            if (now := self.read(page, PAGE)) != before:
                yield page, before, now

    def _remember(self, region: Region, page: int) -> None:
        is_guests = region.permissions & WRITE and page < HIDDEN_START
        if self._journal is not None and is_guests and page not in self._journal:
            self._journal[page] = region.data[page - region.start : page - region.start + PAGE]

    def _fill_tlb(self, _engine: int, page: int, access: int, entry: list[int], _user: int) -> bool:
        if self.is_cut_off and access != ACCESS_FETCH:
            return False
        # Stores to an executable page take unicorn's slow path, so data must not be mapped as executable.
        region = self._regions[bisect_right(self._starts, page) - 1]
        permissions = region.permissions if region.low <= page < region.high and page not in region.holes else 0
        if permissions and region.pages is not None:
            permissions &= region.pages[(page - region.start) // PAGE]
        if permissions & _NEEDED[access]:
            self.misses_left -= 1
            if self._journal is not None:
                self._remember(region, page)
            if region.before_write:
                if access == ACCESS_WRITE:
                    region.will_change()
                else:
                    permissions &= ~WRITE  # so that a store comes here again
            if page not in region.patched:
                entry[0], entry[1] = page + region.fetch_offset, permissions
            elif access == ACCESS_FETCH:
                entry[0], entry[1] = page + region.fetch_offset, EXECUTE
            else:
                entry[0], entry[1] = page, READ
            return True
        if access == ACCESS_FETCH:
            self.bad_fetch = True
            return False
        # This hook learns only the page. Letting the access go on into the hole tells its offset and size.
        if not self.bad_access:
            self.bad_access = AccessError(page, 0, _NEEDED[access] == WRITE)
            self._on_bad_access()
        entry[0], entry[1] = _HOLE, READ | WRITE
        return True

    def _fall_into_hole(self, _engine: int, _access: int, address: int, size: int, _value: int, _user: int) -> bool:
        if self.bad_access and not self.bad_access.size:
            self.bad_access = AccessError(self.bad_access.address + address - _HOLE, size, self.bad_access.is_write)
        self.cut_off()
        return False

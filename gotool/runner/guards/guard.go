// Package guard is the guest's side of a guarded call. gotool compiles it for each target; guest.py loads it.
//
// All passes through one piece of assembly, the gate. The gate saves the registers in the state, calls dispatch on a
// stack of its own, loads the registers from the state again, and jumps to state.target. So a call goes
//
//	caller, gate (enter), function, gate (leave), caller
//
// and the function runs on its caller's stack, with nothing of ours between them but the return address.
//
// A call or a branch costs the emulator as much as ten other instructions, so there are few small functions here.
//
// Every field is a word, and guest.py finds them by their names.
package guard

import "unsafe"

const (
	mostBuffers = 512
	mostDepth   = 64
	canaryBytes = 64 // on the side of a copy that does not touch a hole
	shapeCount  = 1 << 18
)

// What the gate is entered for, if not with the address of a site.
const (
	returning = iota
	startingBatch
)

// Why state.target is the alarm.
const (
	paused = iota
	damagedCanary
	wroteReadOnly
	movedStack
)

// Where a reference's extent comes from.
const (
	counted = iota // constant + scale*count bytes from the pointer
	given          // a pair of addresses at state.extents + countAt
	noted          // from a note at countAt: the pointer that it is for, and the first address and the size
	unknown        // so it stays in place, with all that overlaps its first constant bytes
)

// A site is a guarded function.
type site struct {
	code                        uintptr
	arguments                   *reference // the pointers among its arguments, each before those that it leads to
	results                     *reference // and those among its results
	inRegisters                 uintptr    // 1 for ABIInternal
	integers, floats            uintptr    // how many registers hold arguments
	resultsAt, resultsBytes     uintptr    // the results on the stack
	junkDepth, resultsJunk      uintptr    // how many bytes below the stack pointer get junk, and how many of the results
	stackCheck                  uintptr    // if not 0, it calls morestack unless SP is this far above g's limit
	junksIntegers, junksVectors uintptr    // whether those registers get junk
	isNested                    uintptr    // whether any reference has a parent
	atStart                     uintptr    // 1 if a copy starts at a hole, and 0 if it ends at one
	calls, unguarded            uintptr    // how many calls there were, and how many left a buffer of known extent in place
	door                        uintptr    // if not 0, the calls that it declines go on there, with nothing changed
	isSampled                   uintptr    // if not 0, no call is declined for its shape
}

// A reference says where a pointer is, and how much memory it stands for. A place is at + base&mask. The base is the
// address of the first argument, or of each element of the parent. For a register, the mask is 0.
type reference struct {
	next, parent            *reference
	stride                  uintptr // of the parent's elements
	at, mask                uintptr
	countAt, countMask      uintptr
	extent, scale, constant uintptr
	readOnly                uintptr
	alignment               uintptr // the copy's address equals the original's, modulo this power of two
	gap                     uintptr // between the copy and its hole
	first, end              *buffer // what it has led to in the call that is being entered
}

// A buffer is the memory behind one pointer of one call. Buffers that overlap are copied together, by their leader.
type buffer struct {
	next, previous *buffer // its neighbours in state.buffers
	reference      *reference
	parent         *buffer
	home           *uintptr // where the pointer is in the caller's memory
	pointer        uintptr
	start, end     uintptr
	shift          uintptr // from an address in the original to that in the copy; 0 if it stays in place
	leader         *buffer

	// Only a leader's are valid.
	low, high, alignment, gap uintptr
	isWritable, isPinned      uintptr
	slack, slackBytes         uintptr                      // the canary between the copy and its hole, which is seldom there
	far, canary               *[canaryBytes / word]uintptr // the one on its other side, and the pattern of both
}

// A pool is a row of equal slots with a hole on either side of each.
type pool struct{ next, end, size, stride uintptr }

// A call is one that has entered and not yet left.
type call struct {
	site         *site
	link, sp     uintptr
	first, end   *buffer
	small, large uintptr // the pools' next slots before it
}

// A batch is a table with one call in each row. Offsets count from the start of a row, which holds the stack's part.
type batch struct {
	site                            *site // nil unless a batch is running
	row, pause, stride              uintptr
	integersAt, floatsAt, extentsAt uintptr
	integerResults, floatResults    uintptr // how many registers hold results
	sp, g, framePointer             uintptr
}

type state struct {
	// What the gate saves and loads.
	integers, floats                        [16]uintptr
	sp, link, g, closure, framePointer      uintptr
	target                                  uintptr
	loadsJunk, loadsVectors, loadsArguments uintptr

	// What Python sets.
	ownStack, dispatch       uintptr
	junkRegisters            uintptr // the address of a table for the gate
	returnGate, alarm        uintptr
	frameHeader              uintptr
	callersBytes             uintptr // below the stack pointer, and yet the caller's
	junk, canary             uintptr // the addresses of their patterns
	junkIntegers, junkFloats [16]uintptr
	extents                  uintptr
	small, large             pool
	batch                    batch
	barred, largest, shapes  uintptr // see declines

	// What Python reads.
	problem, problemAddress uintptr
	shape                   uintptr
	depth                   uintptr
	specialised             uintptr // the record of the specialised guard that is in a call; see analysis/test/guards
	calls                   [mostDepth]call
	buffers                 [mostBuffers]buffer
}

func dispatch(s *state, reason uintptr) {
	b := &s.batch
	switch reason {
	case returning:
		if s.leave() && s.depth == 0 && b.site != nil {
			s.finishRow()
			s.startRow()
		}
	case startingBatch:
		b.sp, b.g, b.framePointer = s.sp, s.g, s.framePointer
		s.startRow()
	default:
		s.enter((*site)(unsafe.Pointer(reason)))
	}
}

func (s *state) startRow() {
	b := &s.batch
	if b.row == b.pause {
		s.raise(paused, 0)
		return
	}
	s.sp, s.g, s.framePointer, s.closure = b.sp, b.g, b.framePointer, 0
	copyBytes(b.sp+s.frameHeader, b.row, b.site.resultsAt)
	if b.site.inRegisters != 0 {
		copyBytes(uintptr(unsafe.Pointer(&s.integers)), b.row+b.integersAt, word*b.site.integers)
		copyBytes(uintptr(unsafe.Pointer(&s.floats)), b.row+b.floatsAt, word*b.site.floats)
	}
	s.extents = b.row + b.extentsAt
	s.enter(b.site)
}

func (s *state) finishRow() {
	b := &s.batch
	if b.site.resultsBytes != 0 {
		copyBytes(b.row+b.site.resultsAt, b.sp+s.frameHeader+b.site.resultsAt, b.site.resultsBytes)
	}
	if b.site.inRegisters != 0 {
		copyBytes(b.row+b.integersAt, uintptr(unsafe.Pointer(&s.integers)), word*b.integerResults)
		copyBytes(b.row+b.floatsAt, uintptr(unsafe.Pointer(&s.floats)), word*b.floatResults)
	}
	b.row += b.stride
}

// enter moves the buffers of a call to guarded slots, and has the gate go on to the function.
func (s *state) enter(f *site) {
	s.target, s.loadsJunk, s.loadsArguments = f.code, 0, f.inRegisters
	// Go cannot grow a stack over a return address of ours. Having grown it, the function starts again.
	if f.stackCheck != 0 && s.sp-f.stackCheck < (*[3]uintptr)(unsafe.Pointer(s.g))[2] {
		if f.door != 0 {
			s.target = f.door
		}
		return
	}
	first := &s.buffers[0]
	if s.depth != 0 {
		first = s.calls[s.depth-1].end
	}
	end := s.findBuffers(f, first)
	if f.door != 0 && s.declines(f, first, end) {
		s.target = f.door
		return
	}
	f.calls++
	if end == nil || s.depth == mostDepth {
		f.unguarded++
		return
	}
	c := &s.calls[s.depth]
	s.depth++
	c.site, c.link, c.sp, c.first, c.end = f, s.link, s.sp, first, end
	c.small, c.large = s.small.next, s.large.next
	s.moveBuffers(c)
	s.setJunk(f)
	s.link = s.returnGate + 4*f.inRegisters // the gate's next word also saves the registers that hold results
}

// declines reports whether a call is left to the site's door: while the state is barred, if a buffer is too large,
// or if the table of shapes has a zero byte for the hash of its lengths and overlaps. Otherwise it uses up the notes.
func (s *state) declines(f *site, first, end *buffer) bool {
	if end == nil || s.barred != 0 {
		return true
	}
	shape, longest := f.code, uintptr(0)
	for b := first; b != end; b = b.next {
		shape = shape*40503 + b.end - b.start + (uintptr(unsafe.Pointer(b.leader))-uintptr(unsafe.Pointer(b)))*97
		if b.isPinned == 0 {
			longest |= b.end - b.start
		}
	}
	s.shape = shape % shapeCount
	if longest > s.largest || f.isSampled|uintptr(*(*byte)(unsafe.Pointer(s.shapes + s.shape))) == 0 {
		return true
	}
	for r := f.arguments; r != nil; r = r.next {
		if r.extent == noted {
			*(*uintptr)(unsafe.Pointer(r.countAt)) = 0
		}
	}
	return false
}

// findBuffers follows a site's references. It returns the end of the buffers, or nil if there are too many.
func (s *state) findBuffers(f *site, first *buffer) *buffer {
	b := first
	for r := f.arguments; r != nil; r = r.next {
		r.first = b
		if r.parent == nil {
			if b.next == nil {
				return nil
			}
			b = s.describe(b, first, r, nil, s.sp+s.frameHeader)
		} else {
			for p := r.parent.first; p != r.parent.end; p = p.next {
				for element := p.start; element+r.stride <= p.end; element += r.stride {
					if b.next == nil {
						return nil
					}
					b = s.describe(b, first, r, p, element)
				}
			}
		}
		r.end = b
	}
	return b
}

// describe fills in b as the buffer that a reference leads to from base, and returns the next.
func (s *state) describe(b, first *buffer, r *reference, parent *buffer, base uintptr) *buffer {
	home := (*uintptr)(unsafe.Pointer(r.at + base&r.mask))
	pointer := *home
	start, end, isPinned := pointer, pointer+r.constant, uintptr(0)
	if r.extent == given {
		extent := (*[2]uintptr)(unsafe.Pointer(s.extents + r.countAt))
		start, end = extent[0], extent[1]
	} else if r.extent == counted {
		end += r.scale * *(*uintptr)(unsafe.Pointer(r.countAt + base&r.countMask))
	} else if note := (*[3]uintptr)(unsafe.Pointer(r.countAt)); r.extent == noted && note[0] == pointer {
		start, end = note[1], note[1]+note[2]
	} else {
		isPinned = 1
	}
	if pointer == 0 {
		start, end, isPinned = 0, 0, 1
	} else if pointer-start > end-start || int(end-start) < 0 { // no extent for this call, or a negative count
		start, end, isPinned = pointer, pointer+1, 1
	}
	b.reference, b.parent, b.home, b.pointer, b.start, b.end = r, parent, home, pointer, start, end
	b.leader, b.low, b.high, b.alignment, b.gap = b, start, end, r.alignment, r.gap
	b.isWritable, b.isPinned = r.readOnly^1, isPinned
	// The earlier leaders lie apart, so one pass finds all that b overlaps.
	for a := first; a != b; a = a.next {
		if int((a.low-b.high)&(b.low-a.high)) < 0 && a.leader == a && a.low != a.high && b.low != b.high {
			b.lead(a)
		}
	}
	return b.next
}

func (b *buffer) lead(a *buffer) {
	a.leader = b
	b.low, b.high = min(a.low, b.low), max(a.high, b.high)
	b.alignment, b.gap = max(a.alignment, b.alignment), max(a.gap, b.gap)
	b.isWritable |= a.isWritable
	b.isPinned |= a.isPinned
}

func (s *state) moveBuffers(c *call) {
	var isLeft uintptr
	for b := c.end; b != c.first; { // backwards, since a leader comes after those that it leads
		b = b.previous
		b.shift = 0
		if b.leader == b && b.isPinned == 0 {
			s.copyIn(b, c.site.atStart)
		}
		if b.shift = b.leader.shift; b.shift == 0 {
			if b.pointer != 0 && b.reference.extent != unknown {
				isLeft = 1
			}
		} else if b.parent == nil {
			*b.home = b.pointer + b.shift
		}
	}
	c.site.unguarded += isLeft
	if c.site.isNested == 0 {
		return
	}
	for b := c.first; b != c.end; b = b.next { // now that every parent has been copied
		if b.parent != nil {
			b.home = (*uintptr)(unsafe.Add(unsafe.Pointer(b.home), b.parent.shift))
			if b.shift != 0 {
				*b.home = b.pointer + b.shift
			}
		}
	}
}

// copyIn copies a leader's bytes to a free slot, if there is one that is large enough.
func (s *state) copyIn(b *buffer, atStart uintptr) {
	size, p := b.high-b.low, &s.small
	needed := size + b.gap + b.alignment + canaryBytes
	if needed > p.size || p.next == p.end {
		if p = &s.large; needed > p.size || p.next == p.end {
			return
		}
	}
	slot := p.next
	p.next += p.stride
	var to, far uintptr
	if atStart != 0 {
		to = slot + b.gap
		to += (b.low - to) & (b.alignment - 1)
		b.slack, b.slackBytes, far = slot, to-slot, to+size
	} else {
		to = slot + p.size - b.gap - size
		to -= (to - b.low) & (b.alignment - 1)
		b.slack, b.slackBytes, far = to+size, slot+p.size-to-size, to-canaryBytes
	}
	// Each slot's canary is shifted, or copying from before one buffer to before another would change nothing.
	t, f := (*[8]uintptr)(unsafe.Pointer(far)), (*[8]uintptr)(unsafe.Pointer(s.canary+slot>>16&63))
	t[0], t[1], t[2], t[3] = f[0], f[1], f[2], f[3]
	t[4], t[5], t[6], t[7] = f[4], f[5], f[6], f[7]
	b.shift, b.far, b.canary = to-b.low, t, f
	if b.slackBytes != 0 {
		copyBytes(b.slack, uintptr(unsafe.Pointer(f)), b.slackBytes)
	}
	copyBytes(to, b.low, size)
}

func (s *state) setJunk(f *site) {
	if f.junkDepth != 0 {
		copyBytes(s.sp-s.callersBytes-f.junkDepth, s.junk, f.junkDepth)
	}
	if f.resultsJunk != 0 {
		copyBytes(s.sp+s.frameHeader+f.resultsAt, s.junk, f.resultsJunk)
	}
	s.loadsJunk, s.loadsVectors = f.junksIntegers, f.junksVectors
	if f.inRegisters&f.junksIntegers != 0 {
		fillFrom(&s.integers, &s.junkIntegers, f.integers)
		fillFrom(&s.floats, &s.junkFloats, f.floats)
	}
}

func fillFrom(registers, junk *[16]uintptr, first uintptr) {
	to, from := uintptr(unsafe.Pointer(registers)), uintptr(unsafe.Pointer(junk))
	copyBytes(to+word*first, from+word*first, word*(16-first))
}

// leave checks a call that has returned and undoes its moves. It reports whether the gate goes back to the caller.
func (s *state) leave() bool {
	c := &s.calls[s.depth-1]
	if s.sp != c.sp {
		return s.raise(movedStack, s.sp-c.sp)
	}
	if c.site.isNested != 0 {
		for b := c.first; b != c.end; b = b.next {
			if b.parent != nil {
				c.moveBack(b.home)
			}
		}
	}
	for b := c.first; b != c.end; b = b.next {
		if b.leader == b && b.shift != 0 && !s.copyOut(b) {
			return false
		}
	}
	for r := c.site.results; r != nil; r = r.next {
		c.moveBack((*uintptr)(unsafe.Pointer(r.at + (s.sp+s.frameHeader)&r.mask)))
	}
	s.depth--
	s.small.next, s.large.next = c.small, c.large
	s.target, s.link, s.loadsJunk, s.loadsArguments = c.link, c.link, 0, c.site.inRegisters
	return true
}

// moveBack makes a pointer into a copy, or just beside it, point into the original.
func (c *call) moveBack(pointer *uintptr) {
	for b := c.first; b != c.end; b = b.next {
		if *pointer-b.shift-b.low+canaryBytes <= b.high-b.low+2*canaryBytes && b.leader == b && b.shift != 0 {
			*pointer -= b.shift
			return
		}
	}
}

// copyOut checks a leader's canaries and copies it back, unless it is as it was. So memory that the function only
// reads is never written.
func (s *state) copyOut(b *buffer) bool {
	x, y, canary := b.far, b.canary, uintptr(unsafe.Pointer(b.canary))
	if (x[0]^y[0])|(x[1]^y[1])|(x[2]^y[2])|(x[3]^y[3])|(x[4]^y[4])|(x[5]^y[5])|(x[6]^y[6])|(x[7]^y[7]) != 0 {
		return s.raise(damagedCanary, firstDifference(uintptr(unsafe.Pointer(x)), canary))
	}
	if b.slackBytes != 0 && differ(b.slack, canary, b.slackBytes) != 0 {
		return s.raise(damagedCanary, firstDifference(b.slack, canary))
	}
	from, size := b.low+b.shift, b.high-b.low
	if differ(from, b.low, size) != 0 {
		if b.isWritable == 0 {
			return s.raise(wroteReadOnly, firstDifference(from, b.low))
		}
		copyBytes(b.low, from, size)
	}
	return true
}

func (s *state) raise(problem, address uintptr) bool {
	s.problem, s.problemAddress = problem, address
	s.target, s.loadsJunk, s.loadsArguments = s.alarm, 0, 0
	return false
}

// firstDifference is the address of the first byte from a that is not as that from b. There must be one.
func firstDifference(a, b uintptr) uintptr {
	for ; *(*byte)(unsafe.Pointer(a)) == *(*byte)(unsafe.Pointer(b)); a++ {
		b++
	}
	return a
}

package jit

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var flushInstructionCache = windows.NewLazySystemDLL("kernel32.dll").NewProc("FlushInstructionCache")

// mapExecutable copies code into memory that is first writable, and then executable instead.
func mapExecutable(code []byte) ([]byte, error) {
	size := uintptr(len(code))
	address, err := windows.VirtualAlloc(0, size, windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	text := unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size)
	copy(text, code)
	if err := windows.VirtualProtect(address, size, windows.PAGE_EXECUTE_READ, new(uint32)); err != nil {
		unmapExecutable(text)
		return nil, err
	}
	_, _, _ = flushInstructionCache.Call(uintptr(windows.CurrentProcess()), address, size)
	return text, nil
}

func unmapExecutable(text []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&text[0])), 0, windows.MEM_RELEASE)
}

package resolve

import (
	"go/token"
	"go/types"
)

// channelElementLimit is the size from which the compiler refuses a channel's element type.
const channelElementLimit = 1 << 16

// fitsChannel reports whether Go can have a channel of t. It measures for a 64-bit platform, where
// types are largest, so that the output is the same for all.
func fitsChannel(t types.Type) bool {
	size := types.SizesFor("gc", "amd64").Sizeof(withUnknownAsByte(t))
	return 0 <= size && size < channelElementLimit // a size that overflows is negative
}

// withUnknownAsByte returns t with a byte in place of each part that is unknown, such as a type from C.
// The type checker would count a word for it, and so take a buffer of C.char for too large.
func withUnknownAsByte(t types.Type) types.Type {
	if isUnknown(t) {
		return types.Typ[types.Byte]
	}
	switch under := t.Underlying().(type) {
	case *types.Array:
		return types.NewArray(withUnknownAsByte(under.Elem()), under.Len())
	case *types.Struct:
		var fields []*types.Var
		for field := range under.Fields() {
			fields = append(fields, types.NewField(token.NoPos, nil, "_", withUnknownAsByte(field.Type()), false))
		}
		return types.NewStruct(fields, nil)
	}
	return t
}

package sasl

import (
	"encoding/binary"
	"errors"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
)

// The messages here are those of Hadoop's RpcHeader.proto.

// message is an RpcSaslProto.
type message struct {
	state  state
	token  []byte
	offers []offer
}

type state uint64

const (
	stateSuccess state = iota
	stateNegotiate
	stateInitiate
	stateChallenge
	stateResponse
	stateWrap
)

// offer is a SaslAuth: one way to log in.
type offer struct {
	method, mechanism string
	// protocol and server are the two parts of the server's name, such as nn and its host.
	protocol, server string
	challenge        []byte
}

// longestFrame is Hadoop's own limit on a response.
const longestFrame = 128 << 20

var errGarbled = errors.New("the server does not speak Hadoop's RPC protocol")

// encoded is a protocol buffer in the making.
type encoded []byte

func (e encoded) number(field protowire.Number, n uint64) encoded {
	return protowire.AppendVarint(protowire.AppendTag(e, field, protowire.VarintType), n)
}

func (e encoded) bytes(field protowire.Number, b []byte) encoded {
	return protowire.AppendBytes(protowire.AppendTag(e, field, protowire.BytesType), b)
}

func send(w io.Writer, m message) error {
	const protobufKind, saslCall = 2, -33
	header := encoded{}.number(1, protobufKind).number(2, 0).number(3, protowire.EncodeZigZag(saslCall)).bytes(4, nil)
	body := encoded{}.number(2, uint64(m.state))
	if m.state != stateNegotiate {
		body = body.bytes(3, m.token)
	}
	for _, o := range m.offers {
		body = body.bytes(4, encoded{}.bytes(1, []byte(o.method)).bytes(2, []byte(o.mechanism)).bytes(3, []byte(o.protocol)).bytes(4, []byte(o.server)))
	}
	frame := protowire.AppendBytes(protowire.AppendBytes(make([]byte, 4), header), body)
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	_, err := w.Write(frame)
	return err
}

// decoded has a protocol buffer's numbers and strings, by field.
type decoded struct {
	numbers map[protowire.Number]uint64
	strings map[protowire.Number][][]byte
}

func decode(b []byte) (decoded, error) {
	d := decoded{map[protowire.Number]uint64{}, map[protowire.Number][][]byte{}}
	for len(b) > 0 {
		field, kind, size := protowire.ConsumeField(b)
		if size < 0 {
			return d, errGarbled
		}
		_, _, tagSize := protowire.ConsumeTag(b)
		switch kind {
		case protowire.VarintType:
			d.numbers[field], _ = protowire.ConsumeVarint(b[tagSize:])
		case protowire.BytesType:
			value, _ := protowire.ConsumeBytes(b[tagSize:])
			d.strings[field] = append(d.strings[field], value)
		default:
		}
		b = b[size:]
	}
	return d, nil
}

// decodeNext decodes a buffer that follows its size.
func decodeNext(b []byte) (_ decoded, rest []byte, _ error) {
	content, size := protowire.ConsumeBytes(b)
	if size < 0 {
		return decoded{}, nil, errGarbled
	}
	d, err := decode(content)
	return d, b[size:], err
}

func (d decoded) bytes(field protowire.Number) []byte {
	if values := d.strings[field]; values != nil {
		return values[0]
	}
	return nil
}

func (d decoded) text(field protowire.Number) string { return string(d.bytes(field)) }

func receive(r io.Reader) (message, error) {
	var prefix [4]byte
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return message{}, err
	}
	size := binary.BigEndian.Uint32(prefix[:])
	if size > longestFrame {
		return message{}, errGarbled
	}
	frame := make([]byte, size)
	if _, err := io.ReadFull(r, frame); err != nil {
		return message{}, err
	}
	header, frame, err := decodeNext(frame)
	if err != nil {
		return message{}, err
	}
	if status := header.numbers[2]; status != 0 {
		return message{}, Exception{Class: header.text(4), Text: header.text(5)}
	}
	body, _, err := decodeNext(frame)
	if err != nil {
		return message{}, err
	}
	m := message{state: state(body.numbers[2]), token: body.bytes(3)}
	for _, b := range body.strings[4] {
		o, err := decode(b)
		if err != nil {
			return message{}, err
		}
		m.offers = append(m.offers, offer{o.text(1), o.text(2), o.text(3), o.text(4), o.bytes(5)})
	}
	return m, nil
}

func exchange(conn io.ReadWriter, m message) (message, error) {
	if err := send(conn, m); err != nil {
		return message{}, err
	}
	return receive(conn)
}

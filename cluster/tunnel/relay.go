package tunnel

import (
	"encoding/binary"
	"io"
	"net"
)

// DialPeer connects a peer to another, by its number in the job, through the coordinator's Relay.
func (t *Tunnel) DialPeer(peer int) (net.Conn, error) {
	return t.dial(binary.BigEndian.AppendUint32(nil, uint32(peer)))
}

// Relay serves DialPeer for a job's peers until their tunnels end. It returns at once.
// A peer names only a number, so the relay leads nowhere but to these. It calls
// reached, on any goroutine, whenever a peer answers through it.
func Relay(peers []*Tunnel, reached func(peer int)) {
	for _, t := range peers {
		go func() {
			for {
				caller, err := t.session.AcceptStream()
				if err != nil {
					return
				}
				go relay(caller, peers, reached)
			}
		}()
	}
}

func relay(caller net.Conn, peers []*Tunnel, reached func(peer int)) {
	var peer uint32
	if binary.Read(caller, binary.BigEndian, &peer) != nil || peer >= uint32(len(peers)) {
		hangUp(caller)
		return
	}
	called, err := peers[peer].session.OpenStream()
	if err != nil {
		hangUp(caller)
		return
	}
	go peers[peer].forward(called, caller)
	var first [1]byte
	if n, _ := called.Read(first[:]); n > 0 { // forward meets any error again
		reached(int(peer))
		_, _ = caller.Write(first[:])
	}
	peers[peer].forward(caller, called)
}

func hangUp(caller net.Conn) {
	_ = caller.Close()
	_, _ = io.Copy(io.Discard, caller) // closing a stream ends only its one direction
}

package launch

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"time"
)

const lookupTimeout = 3 * time.Second

// A route is where a peer listens, and where others reach it. They differ behind address translation.
type route struct{ listen, dial netip.Addr }

// findRoute follows ssh: the peer listens only at the address where ssh arrived, and is
// dialled at the one that ssh left for. Both are numbers, since names may differ between hosts.
func findRoute(ctx context.Context, to destination, arrival netip.Addr) route {
	if arrival.IsValid() && (to.proxy != "" || to.host == arrival.String()) {
		return route{arrival, arrival}
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	resolved, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", to.host) // an alias need not resolve
	return chooseRoute(resolved, arrival)
}

func chooseRoute(resolved []netip.Addr, arrival netip.Addr) route {
	for i, address := range resolved {
		resolved[i] = address.Unmap()
	}
	if !arrival.IsValid() { // not OpenSSH: the name is all that there is to go by
		address := netip.AddrFrom4([4]byte{127, 0, 0, 1})
		if len(resolved) > 0 {
			address = resolved[0]
		}
		return route{address, address}
	}
	// A name that leads to loopback and comes out elsewhere is a tunnel for ssh's port alone.
	translated := slices.IndexFunc(resolved, func(a netip.Addr) bool { return a.Is4() == arrival.Is4() && !a.IsLoopback() })
	if translated < 0 || slices.Contains(resolved, arrival) {
		return route{arrival, arrival}
	}
	return route{arrival, resolved[translated]}
}

// leaveLoopback serves a job that names this machine among others. Its name often leads to
// loopback, where the others cannot fetch from it, so it moves to the address that faces them.
func leaveLoopback(routes []route) {
	remote := slices.IndexFunc(routes, func(r route) bool { return !r.dial.IsLoopback() })
	if remote < 0 || !slices.ContainsFunc(routes, func(r route) bool { return r.dial.IsLoopback() }) {
		return
	}
	// Connecting a UDP socket only consults the routing table.
	probe, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(netip.AddrPortFrom(routes[remote].dial, 9)))
	if err != nil {
		return // there is no way to that host, which dialling it will report
	}
	defer func() { _ = probe.Close() }()
	outward := probe.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap()
	for i, r := range routes {
		if r.dial.IsLoopback() {
			routes[i] = route{outward, outward}
		}
	}
}

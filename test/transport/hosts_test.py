"""TCP between hosts that have two networks, eth0 (10.1.0.N) and eth1 (10.2.0.N).

test: bed=hosts:3 timeout=180
"""

import re
import shutil
import subprocess
import unittest

from transport.jobs import TrafficTest, build_traffic, lanes

NODES = (1, 2, 3)
LAUNCH = "mpirun --oversubscribe --mca oob_tcp_if_include eth0"
PAIR = f"{LAUNCH} --host node1,node2 -n 2"
DATA_ONLY = "--mca btl_tcp_if_include eth1"
BOTH = [("eth0", "10.1.0.2"), ("eth1", "10.2.0.2")]
MEGABYTE = 1 << 20


def on(node, script):
    return subprocess.run(["/run/bed/on", f"node{node}", "sh", "-ec", script], check=True,
                          stdout=subprocess.PIPE, text=True).stdout


def await_link(name):
    return f"until grep -qx up /sys/class/net/{name}/operstate; do sleep 0.05; done"


def bytes_sent():
    return [int(on(1, f"cat /sys/class/net/eth{net}/statistics/tx_bytes")) for net in (0, 1)]


class Hosts(TrafficTest):
    def change(self, node, script, undo):
        on(node, script)
        self.addCleanup(on, node, undo)

    def add_address(self, node, address):
        self.change(node, f"ip address add {address} dev eth1 {'nodad' * (':' in address)}",
                    f"ip address del {address} dev eth1")

    def add_isolated_bridge(self, node, name, address):
        self.change(node, f"""ip link add {name} type bridge
                              ip link add inner type veth peer name outer
                              ip link set inner master {name} up
                              ip link set outer up
                              ip address add {address} dev {name}
                              ip link set {name} up
                              {await_link(name)}
                           """, f"ip link del inner; ip link del {name}")

    def filter(self, node, verdict):
        if not shutil.which("nft"):
            self.skipTest("nftables is not installed")
        self.change(node, f"""nft add table inet wall
                              nft add chain inet wall in '{{ type filter hook input priority 0; }}'
                              nft add rule inet wall in iifname eth1 meta l4proto tcp {verdict}
                           """, "nft delete table inet wall")

    def lanes(self, options="", launch=PAIR):
        return lanes(self.errors(f"{launch} --mca btl_base_verbose 1 {options} ./traffic exchange"))

    def traffic(self, options=""):
        """The lanes, and the megabytes that node1 sends over each network."""
        before = bytes_sent()
        used = self.lanes(options)
        return used, [(after - sent) / MEGABYTE for after, sent in zip(bytes_sent(), before)]

    def test_two_networks_are_striped(self):
        used, sent = self.traffic()
        self.assertEqual(used, BOTH)
        self.assertGreater(min(sent), 4)

    def test_interfaces_by_name_and_subnet(self):
        for options in ["include eth1", "include 10.2.0.0/16", "include ib0,eth1",
                        "exclude lo,eth0", "exclude 10.1.0.0/24"]:
            with self.subTest(options):
                used, (control, data) = self.traffic(f"--mca btl_tcp_if_{options}")
                self.assertEqual(used, BOTH[1:])
                self.assertLess(control, 0.2)
                self.assertGreater(data, 8)

    def test_ipv6_alone(self):
        for node in NODES:
            self.add_address(node, f"fd00::{node}/64")
        self.assertEqual(self.lanes("--mca btl_tcp_if_include fd00::/64"), [("eth1", "fd00::2")])
        self.assertEqual(self.lanes(DATA_ONLY), BOTH[1:])
        self.assertRegex(
            self.refusal(f"{PAIR} --mca btl_tcp_if_include 10.2.0.1,fd00::2 ./traffic exchange"),
            "no common transport: rank 0 on host node1 has .*rank 1 on host node2 has .*"
            "no IP version in common")

    def test_an_interface_made_of_others(self):
        """A bond, or a bridge where the kernel has no bonds: the port itself has no address."""
        for node in (1, 2):
            self.change(node, f"""ip link add bond0 type bond 2>&- || ip link add bond0 type bridge
                                  ip link set bond0 address $(cat /sys/class/net/eth1/address)
                                  ip address flush dev eth1
                                  ip link set eth1 down
                                  ip link set eth1 master bond0 up
                                  ip address add 10.2.0.{node}/24 dev bond0
                                  ip link set bond0 up
                                  {await_link("bond0")}
                               """, f"""ip link del bond0
                                        ip link set eth1 up
                                        ip address add 10.2.0.{node}/24 dev eth1
                                        {await_link("eth1")}""")
        self.assertEqual(self.lanes("--mca btl_tcp_if_include bond0"), [("bond0", "10.2.0.2")])
        self.assertRegex(self.refusal(f"{PAIR} {DATA_ONLY} ./traffic exchange"),
                         r"no working interface on host node\d, which has .*bond0 10\.2\.0\.\d/24")

    def test_a_port_that_is_down(self):
        self.change(2, "ip link set eth1 down", f"ip link set eth1 up; {await_link('eth1')}")
        self.assertEqual(self.lanes(), BOTH[:1])
        self.assertRegex(self.refusal(f"{PAIR} {DATA_ONLY} ./traffic exchange"),
                         r"host node2, which has .*eth1 10\.2\.0\.2/24 \(down\)")

    def test_a_port_that_is_filtered(self):
        self.filter(2, "drop")
        self.assertEqual(self.lanes(), BOTH[:1])
        self.assertRegex(
            self.refusal(f"{PAIR} {DATA_ONLY} --mca btl_tcp_connect_timeout 1 ./traffic exchange"),
            r"\Ampirun: .*tcp from host node\d to rank \d on host node\d failed: no connection in "
            r"1 s to 10\.2\.0\.\d port \d+ \(no answer\).*\n\Z")

    def test_a_port_that_is_refused(self):
        for node in (1, 2):
            self.filter(node, "tcp flags syn reject with tcp reset")
        self.assertEqual(self.lanes(), BOTH[:1])
        self.assertRegex(self.refusal(f"{PAIR} {DATA_ONLY} ./traffic exchange"),
                         r"no connection in \d+ s to 10\.2\.0\.\d port \d+ \(Connection refused\)")

    def test_a_bridge_with_one_address_on_every_host(self):
        for node in (1, 2):
            self.add_isolated_bridge(node, "docker0", "172.17.0.1/16")
        self.assertEqual(self.lanes(), BOTH)

    def test_an_address_that_leads_to_another_rank(self):
        self.add_address(1, "10.9.0.1/24")
        self.add_address(3, "10.9.0.2/24")
        self.add_isolated_bridge(2, "private0", "10.9.0.2/24")
        used = self.lanes("--mca btl_tcp_if_include eth0,private0,10.9.0.0/24 "
                          "--mca btl_tcp_port_min_v4 5000 --mca btl_tcp_port_range_v4 1",
                          f"{LAUNCH} --host node1,node2,node3 -n 3")
        self.assertEqual(used, [("eth0", "10.1.0.2"), ("eth0", "10.1.0.3"), ("eth1", "10.9.0.2")])

    def test_a_cut_link(self):
        job = self.paused(f"{PAIR} {DATA_ONLY} --mca btl_tcp_link_timeout 2 ./traffic pause")
        self.filter(2, "drop")
        status, _, err = self.resume(job)
        self.assertNotEqual(status, 0)
        self.assertRegex(err, r"\Ampirun: .*tcp from host node\d to rank \d on host node\d failed: "
                              r"the link from 10\.2\.0\.\d \(eth1\) to .* silent for 2 s.*\n\Z")

    def test_a_cut_link_that_was_idle(self):
        job = self.paused(f"{PAIR} {DATA_ONLY} --mca btl_tcp_link_timeout 2 ./traffic idle")
        self.change(2, "ip link set eth1 down", f"ip link set eth1 up; {await_link('eth1')}")
        self.check_end(job, 16, "rank 0 .* to rank 1 on host node2 failed: .* silent for 2 s")

    def test_each_class_of_peers_is_explained_once(self):
        err = self.errors(f"{LAUNCH} --host node1:1,node2:2,node3:2 -n 5 --explain "
                          "./traffic exchange")
        self.assertEqual(re.findall(r"btl: (.*?) \(", err),
                         ["from a rank to itself, self is chosen", "between hosts, tcp is chosen",
                          "within a host, shm is chosen"])

    def test_no_common_transport(self):
        err = self.refusal(f"{PAIR} --mca btl ^tcp ./traffic exchange")
        self.assertRegex(err, r"\Ampirun: .*no common transport: rank 0 on host node1 has self, "
                              r"shm .*rank 1 on host node2 has self, shm .*another host.*\n\Z")

    def test_neighbours_that_differ_agree(self):
        job = (f"{LAUNCH} --host node1:2,node2:1 --mca btl_base_verbose 1 -n 1 ./traffic exchange "
               ": -n 2 env PLAIT_btl=tcp ./traffic exchange")
        self.assertIn(":0] btl: chose tcp for rank 1 on host node1", self.errors(job))


if __name__ == "__main__":
    build_traffic()
    unittest.main()

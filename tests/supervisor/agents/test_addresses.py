"""Which addresses the gateway takes for public. Nothing here makes a connection."""

from ipaddress import ip_address, ip_network

import pytest

from supervisor.agents._network import is_public

OWN = [ip_network("93.184.216.0/24"), ip_network("2a00:1:2:3::/64")]


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "127.9.9.9", "0.0.0.0", "::1", "::"),
        *("10.1.2.3", "172.17.0.1", "192.168.0.7", "100.64.0.1", "198.18.0.1", "fd00::1"),
        *("169.254.169.254", "fe80::1", "192.0.0.192", "168.63.129.16", "fec0::1"),
        *("224.0.0.1", "255.255.255.255", "ff0e::1"),
        *("::ffff:127.0.0.1", "::127.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "2001::1"),
        *("93.184.216.7", "::ffff:93.184.216.7", "2a00:1:2:3::9"),
    ],
)
def test_this_machine_and_its_networks_are_refused(address):
    assert not is_public(ip_address(address), OWN)


@pytest.mark.parametrize(
    "address", ["93.184.217.7", "172.32.0.1", "2a00:1:2:4::9", "64:ff9b::5db8:d907"]
)
def test_the_rest_of_the_internet_is_public(address):
    assert is_public(ip_address(address), OWN)

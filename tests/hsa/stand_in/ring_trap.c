/* The packet processor sees an early header only if it happens to look in time. With `trap-ring` every store to the
 * newest queue's ring faults, is checked, and is then let through for one instruction. That takes x86-64's trap flag,
 * and a client with one thread. */
#include "tests/hsa/stand_in/stand_in.h"

#ifdef __x86_64__

#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { TRAP_FLAG = 0x100 };

static hsa_kernel_dispatch_packet_t *ring;
static size_t ring_size;

static void before_store(int number, siginfo_t *fault, void *context) {
    size_t offset = (uintptr_t)fault->si_addr - (uintptr_t)ring;
    if (offset >= ring_size) {
        signal(number, SIG_DFL);
        return;
    }
    REQUIRE((ring[offset / sizeof *ring].header & 0xff) == HSA_PACKET_TYPE_INVALID,
            "a store to a packet whose header is already published");
    mprotect(ring, ring_size, PROT_READ | PROT_WRITE);
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
}

static void after_store(int number, siginfo_t *trap, void *context) {
    (void)number, (void)trap;
    mprotect(ring, ring_size, PROT_READ);
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
}

void trap_ring_writes(void *client_view, size_t size) {
    ring = client_view;
    ring_size = size;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = before_store, .sa_flags = SA_SIGINFO}, NULL);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = after_store, .sa_flags = SA_SIGINFO}, NULL);
    mprotect(ring, ring_size, PROT_READ);
}

#else

void trap_ring_writes(void *client_view, size_t size) {
    (void)client_view, (void)size;
}

#endif

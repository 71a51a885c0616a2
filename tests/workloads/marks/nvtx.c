/* Truth: `forward` has 75% of the CPU time and `backward` 25%, in five ranges each. The rest take none. */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <unistd.h>

#include "../burn.h"

static nvtxRangeId_t handed_over;

static void *finish(void *unused) {
    nvtxNameOsThreadA((uint32_t)gettid(), "finisher");
    nvtxRangeEnd(handed_over);
    return unused;
}

int main(void) {
    nvtxDomainHandle_t solver = nvtxDomainCreateA("solver");
    nvtxEventAttributes_t forward = {.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE};
    forward.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    forward.message.registered = nvtxDomainRegisterStringA(solver, "forward");
    forward.payloadType = NVTX_PAYLOAD_TYPE_FLOAT;
    for (int i = 1; i <= 5; i++) {
        forward.payload.fValue = (float)i;
        nvtxDomainRangePushEx(solver, &forward);
        BURN_SECONDS(0.06);
        nvtxDomainRangePop(solver);
        nvtxRangePushA("backward");
        BURN_SECONDS(0.02);
        nvtxRangePop();
    }

    /* Two domains that do not nest. */
    int depths[4];
    depths[0] = nvtxRangePushW(L"gr\u00f6\u00dfe \u2211\U0001f600");
    forward.messageType = NVTX_MESSAGE_TYPE_ASCII;
    forward.message.ascii = "overlap";
    depths[1] = nvtxDomainRangePushEx(solver, &forward);
    depths[2] = nvtxRangePop();
    depths[3] = nvtxDomainRangePop(solver);
    printf("%d %d %d %d %d\n", depths[0], depths[1], depths[2], depths[3], nvtxRangePop());

    handed_over = nvtxRangeStartA("handed over");
    nvtxRangeStartA("never ended");
    nvtxMarkA("moment");
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, finish, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

/* The Netduino Plus 2: an STM32F405 at 168 MHz from a 25 MHz crystal. The link is USART1, which
 * sends on PB6 and receives on PB7. */
#include "boards/board.h"

#include "boards/common/cortex_m.h"
#include "boards/common/inbox.h"

enum {
    CPU_HZ = 168000000,
    APB2_HZ = CPU_HZ / 2,
    BAUD = 115200,
    USART1_INTERRUPT = 37,
    TX_PIN = 6,
    RX_PIN = 7,
};

#define RCC_CR (*(volatile uint32_t *)0x40023800)
#define RCC_PLLCFGR (*(volatile uint32_t *)0x40023804)
#define RCC_CFGR (*(volatile uint32_t *)0x40023808)
#define RCC_AHB1ENR (*(volatile uint32_t *)0x40023830)
#define RCC_APB2ENR (*(volatile uint32_t *)0x40023844)
#define FLASH_ACR (*(volatile uint32_t *)0x40023C00)
#define GPIOB_MODER (*(volatile uint32_t *)0x40020400)
#define GPIOB_PUPDR (*(volatile uint32_t *)0x4002040C)
#define GPIOB_AFRL (*(volatile uint32_t *)0x40020420)
#define USART1_SR (*(volatile uint32_t *)0x40011000)
#define USART1_DR (*(volatile uint32_t *)0x40011004)
#define USART1_BRR (*(volatile uint32_t *)0x40011008)
#define USART1_CR1 (*(volatile uint32_t *)0x4001100C)

enum {
    CR_HSIRDY = 1 << 1,
    CR_HSEON = 1 << 16,
    CR_HSERDY = 1 << 17,
    CR_PLLON = 1 << 24,
    CR_PLLRDY = 1 << 25,
    PLLCFGR_FIELDS = 0x0F437FFF,
    PLLCFGR_168_MHZ = 25 | 336 << 6 | 1 << 22 | 7 << 24, /* crystal / 25 * 336 / 2; USB / 7 */
    CFGR_BUS_DIVIDERS = 5 << 10 | 4 << 13,               /* APB1 / 4, APB2 / 2 */
    CFGR_USE_PLL = 2,
    CFGR_USING_PLL = 2 << 2,
    AHB1ENR_GPIOB = 1 << 1,
    APB2ENR_USART1 = 1 << 4,
    ACR_WAIT_STATES = 5,
    ACR_PREFETCH_AND_CACHES = 7 << 8,
    MODE_ALTERNATE = 2,
    PULL_UP = 1,
    ALTERNATE_USART1 = 7,
    SR_OVERRUN = 1 << 3,
    SR_RECEIVED = 1 << 5,
    SR_ROOM = 1 << 7,
    CR1_RECEIVE = 1 << 2,
    CR1_TRANSMIT = 1 << 3,
    CR1_RECEIVE_INTERRUPTS = 1 << 5,
    CR1_ENABLE = 1 << 13,
};

static inbox received;

static void on_receive(void) {
    while (USART1_SR & (SR_RECEIVED | SR_OVERRUN))
        inbox_put(&received, (uint8_t)USART1_DR);
}

INTERRUPT_TABLE static const vector interrupts[] = {[USART1_INTERRUPT] = on_receive};

static size_t uart_write(void *context, const uint8_t *bytes, size_t size) {
    (void)context;
    size_t count = 0;
    while (count < size && (USART1_SR & SR_ROOM))
        USART1_DR = bytes[count++];
    return count;
}

static void set_and_wait(volatile uint32_t *reg, uint32_t bits, uint32_t ready_bits) {
    *reg |= bits;
    while ((*reg & ready_bits) != ready_bits) {
    }
}

static void start_clocks(void) {
    /* A chip boots on its internal oscillator. QEMU has none, and is at 168 MHz already. */
    if (!(RCC_CR & CR_HSIRDY))
        return;
    set_and_wait(&RCC_CR, CR_HSEON, CR_HSERDY);
    RCC_PLLCFGR = (RCC_PLLCFGR & ~(uint32_t)PLLCFGR_FIELDS) | PLLCFGR_168_MHZ;
    set_and_wait(&RCC_CR, CR_PLLON, CR_PLLRDY);
    set_and_wait(&FLASH_ACR, ACR_WAIT_STATES | ACR_PREFETCH_AND_CACHES, ACR_WAIT_STATES);
    RCC_CFGR |= CFGR_BUS_DIVIDERS;
    set_and_wait(&RCC_CFGR, CFGR_USE_PLL, CFGR_USING_PLL);
}

hp_transport board_transport(void) {
    start_clocks();
    RCC_AHB1ENR |= AHB1ENR_GPIOB;
    RCC_APB2ENR |= APB2ENR_USART1;
    (void)RCC_APB2ENR; /* a peripheral needs a few cycles after its clock starts */
    GPIOB_AFRL |= ALTERNATE_USART1 << 4 * TX_PIN | ALTERNATE_USART1 << 4 * RX_PIN;
    GPIOB_PUPDR |= PULL_UP << 2 * RX_PIN;
    GPIOB_MODER |= MODE_ALTERNATE << 2 * TX_PIN | MODE_ALTERNATE << 2 * RX_PIN;
    USART1_BRR = (APB2_HZ + BAUD / 2) / BAUD;
    USART1_CR1 = CR1_ENABLE | CR1_TRANSMIT | CR1_RECEIVE | CR1_RECEIVE_INTERRUPTS;
    enable_interrupt(USART1_INTERRUPT);
    return (hp_transport){inbox_read, uart_write, &received};
}

/* QEMU runs TIM2 at 1 GHz and the cycle counter not at all, but SysTick as the chip does. On its
 * reference clock it wraps after 0.8 s, where on the CPU's it would after 0.1 s. */
hp_counter board_counter(void) {
    static hp_systick systick;
    start_systick(SYSTICK_LONGEST_PERIOD, 0);
    return systick_counter(&systick, CPU_HZ / 8);
}

void board_idle(void) {
}

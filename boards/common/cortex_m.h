/* Start-up for Cortex-M boards. Firmware may define systick_handler(). */
#ifndef BOARD_CORTEX_M_H
#define BOARD_CORTEX_M_H

void reset_handler(void);
void systick_handler(void);

#endif

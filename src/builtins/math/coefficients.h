/* Written by coefficients.py, which says what each polynomial approximates. The constant term comes first. */
#ifndef WEFTCL_BUILTINS_MATH_COEFFICIENTS_H
#define WEFTCL_BUILTINS_MATH_COEFFICIENTS_H

#include "builtins/math/polynomial.h"

#if PRECISION == 32
POLYNOMIAL(exp_series, 0x1p+0, 0x1.fffff6p-1, 0x1.fffdc4p-2, 0x1.555a6ep-3, 0x1.573af4p-5, 0x1.0fa7d6p-7)
POLYNOMIAL(exp2_series, 0x1p+0, 0x1.62e42ap-1, 0x1.ebf9bcp-3, 0x1.c6b752p-5, 0x1.3cea86p-7, 0x1.5bba34p-10)
POLYNOMIAL(exp10_series, 0x1p+0, 0x1.26bb1cp+1, 0x1.53524ap+1, 0x1.046f68p+1, 0x1.2bd9d8p+0, 0x1.1584b4p-1,
           0x1.a68b9ap-3)
POLYNOMIAL(expm1_tail, 0x1p-1, 0x1.5554aep-3, 0x1.555486p-5, 0x1.12284cp-7, 0x1.6d996ep-10)
POLYNOMIAL(sinh_tail, 0x1.5554bp-3, 0x1.1227e4p-7)
POLYNOMIAL(cosh_tail, 0x1p-1, 0x1.55547ep-5, 0x1.6d97fep-10)
POLYNOMIAL(tanh_tail, -0x1.554fecp-2, 0x1.0c802ep-3)
POLYNOMIAL(log_tail, 0x1.55557ap-1, 0x1.995eb8p-2, 0x1.31e338p-2)
POLYNOMIAL(sin_tail, -0x1.55553ep-3, 0x1.1104cap-7, -0x1.9877d2p-13)
POLYNOMIAL(cos_series, 0x1p+0, -0x1.ffff94p-2, 0x1.5538b6p-5, -0x1.636114p-10)
POLYNOMIAL(tan_numerator, 0x1p+0, -0x1.8893dep-4)
POLYNOMIAL(tan_denominator, 0x1p+0, -0x1.b77a7cp-2, 0x1.3ee294p-7)
POLYNOMIAL(asin_tail, 0x1.5555c8p-3, 0x1.3301e4p-4, 0x1.747e42p-5, 0x1.8c288p-6, 0x1.596cfp-5)
POLYNOMIAL(atan_tail_numerator, -0x1.5552dep-2, 0x1.991268p-3, -0x1.1f91p-3, 0x1.984f08p-4, -0x1.ed2f2ep-5,
           0x1.953e4ep-6, -0x1.3c0ce2p-8)
POLYNOMIAL(atan_tail_denominator, 0x1p+0)
POLYNOMIAL(erf_odds, 0x1.20dd7p+0, 0x1.5e72a8p-2, 0x1.493c26p-4, 0x1.a4599ep-7, 0x1.3cf8e4p-10, 0x1.d7110cp-13,
           -0x1.4ba728p-17, 0x1.8653cep-19)
POLYNOMIAL(scaled_erfc_numerator, 0x1p+0, 0x1.3c889ep+0, 0x1.757b8p-1, 0x1.d3421ep-3, 0x1.0ab1p-5)
POLYNOMIAL(scaled_erfc_denominator, 0x1p+0, 0x1.2eb30cp+1, 0x1.32ede8p+1, 0x1.52438cp+0, 0x1.9e1fdcp-2, 0x1.d8b13ep-5)
POLYNOMIAL(gamma_factor_numerator, 0x1.d8225ap-1, 0x1.8d3afp-3, 0x1.5c86f2p-4)
POLYNOMIAL(gamma_factor_denominator, 0x1p+0, 0x1.041d32p-3, 0x1.402222p-4, -0x1.04cfcap-8)
POLYNOMIAL(lgamma_far, 0x1.acfe3p-2, 0x1.555a5ap-4, -0x1.adfc7ap-15, -0x1.53f338p-9)
POLYNOMIAL(lgamma_near_numerator, 0x1.2788cep-1, 0x1.1870e8p-1, 0x1.9bc39cp-4, 0x1.21b4cap-10)
POLYNOMIAL(lgamma_near_denominator, 0x1p+0, 0x1.5fb1dcp+0, 0x1.f46736p-2, 0x1.3d3e02p-5)
POLYNOMIAL(native_exp2_series, 0x1p+0, 0x1.62e4bap-1, 0x1.ebdb56p-3, 0x1.c91ce6p-5, 0x1.27785ap-7, 0x1.e974e8p-10)
POLYNOMIAL(native_sin_series, 0x1.921faap+2, -0x1.4abb3cp+5, 0x1.46627ep+6, -0x1.325206p+6, 0x1.49a4a6p+5,
           -0x1.88ae2ep+3)
POLYNOMIAL(native_cos_series, 0x1p+0, -0x1.3bd3cap+4, 0x1.03c1b4p+6, -0x1.55cd96p+6, 0x1.e16012p+5, -0x1.9fb416p+4,
           0x1.a2effep+2)
#else
POLYNOMIAL(exp_series, 0x1p+0, 0x1p+0, 0x1.000000000000bp-1, 0x1.55555555554b2p-3, 0x1.555555555011dp-5,
           0x1.111111112faf9p-7, 0x1.6c16c18575912p-10, 0x1.a01a01112f67bp-13, 0x1.a0199711415bbp-16,
           0x1.71df4997d019dp-19, 0x1.28afde7b20078p-22, 0x1.ad58fe1b1a9c1p-26)
POLYNOMIAL(exp2_series, 0x1p+0, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a4p-3, 0x1.c6b08d7049fe8p-5, 0x1.3b2ab6fba011bp-7,
           0x1.5d87fe78cd706p-10, 0x1.4309130ed8836p-13, 0x1.ffcbfba971c4cp-17, 0x1.62bfc79e06b2dp-20,
           0x1.b5267cfd9935dp-24, 0x1.e61b4e559da9fp-28, 0x1.e79b8cce3e978p-32)
POLYNOMIAL(exp10_series, 0x1p+0, 0x1.26bb1bbb55516p+1, 0x1.53524c73cea78p+1, 0x1.0470591de2c28p+1, 0x1.2bd7609fd4ed6p+0,
           0x1.1429ffd1f3c93p-1, 0x1.a7ed70a202cafp-3, 0x1.16e4df63764c5p-4, 0x1.41165e2d4d59ep-6, 0x1.4898b544d16e9p-8,
           0x1.2f74a5c9703a8p-10, 0x1.f9951369c44c2p-13)
POLYNOMIAL(expm1_tail, 0x1.0000000000005p-1, 0x1.555555555555cp-3, 0x1.55555555520bap-5, 0x1.111111110e6acp-7,
           0x1.6c16c17f47723p-10, 0x1.a01a01b5e7f2p-13, 0x1.a019a652e9d7p-16, 0x1.71dde9ddf63dep-19,
           0x1.28a2e096a5c8fp-22, 0x1.af76efdee5e3p-26)
POLYNOMIAL(sinh_tail, 0x1.5555555555559p-3, 0x1.111111110f6bp-7, 0x1.a01a01afe6631p-13, 0x1.71ddf84c6623dp-19,
           0x1.af5ed27420458p-26)
POLYNOMIAL(cosh_tail, 0x1.000000000000cp-1, 0x1.555555554ff2cp-5, 0x1.6c16c185d8c81p-10, 0x1.a01996193a69dp-16,
           0x1.28b0b38e1dc51p-22)
POLYNOMIAL(tanh_tail, -0x1.55555555554bcp-2, 0x1.11111110e075fp-3, -0x1.ba1ba1165c504p-5, 0x1.664ec99672cd7p-6,
           -0x1.223c62282f4a2p-7, 0x1.c380440e06e91p-9)
POLYNOMIAL(log_tail, 0x1.5555555555592p-1, 0x1.999999997fd88p-2, 0x1.24924941f40e3p-2, 0x1.c71c5206c9f1ep-3,
           0x1.74663f799a051p-3, 0x1.39a1ab294cd05p-3, 0x1.2f0608eee2338p-3)
POLYNOMIAL(log_tail_after_cube, -0x1.6f026fe560c91p-56, 0x1.9999999999dffp-2, 0x1.249249242b453p-2,
           0x1.c71c7258f931dp-3, 0x1.745cde36fa072p-3, 0x1.3b20ab55a5cc8p-3, 0x1.0f5cce08abcd2p-3, 0x1.0f62e4e055625p-3)
POLYNOMIAL(sin_tail, -0x1.555555555553cp-3, 0x1.111111110e517p-7, -0x1.a01a0199b30e7p-13, 0x1.71de3376daa28p-19,
           -0x1.ae5cdf708ea2cp-26, 0x1.5d24e616a7ca8p-33)
POLYNOMIAL(cos_series, 0x1p+0, -0x1.fffffffffff3p-2, 0x1.555555554a491p-5, -0x1.6c16c15f7a4fap-10,
           0x1.a019f44fa6506p-16, -0x1.27ddd7ec9c097p-22, 0x1.1b258731b52a4p-29)
POLYNOMIAL(tan_numerator, 0x1p+0, -0x1.06bdc4a3a2a68p-3, 0x1.6fe588a977068p-9, -0x1.f6cf193142764p-18)
POLYNOMIAL(tan_denominator, 0x1p+0, -0x1.d8b437a726a43p-2, 0x1.7e8aa6b2c27eap-6, -0x1.b56bd17839b63p-13)
POLYNOMIAL(asin_tail, 0x1.555555555539p-3, 0x1.333333336e7cdp-4, 0x1.6db6db427c427p-5, 0x1.f1c72c388338bp-6,
           0x1.6e89f44887588p-6, 0x1.1c6be147b2a7p-6, 0x1.c6fdc70c45311p-7, 0x1.8ec2e351ad2b7p-7, 0x1.abcff35b561ep-8,
           0x1.3ff467f1f8fep-6, -0x1.09d2f00352e05p-6, 0x1.056d660dae974p-5)
POLYNOMIAL(atan_tail_numerator, -0x1.5555555555534p-2, -0x1.7e4768741d35dp-1, -0x1.2bbb6ff67f5cp-1,
           -0x1.86e28bab5ee55p-3, -0x1.844c825c6de59p-6, -0x1.8887ae0c377d1p-11)
POLYNOMIAL(atan_tail_denominator, 0x1p+0, 0x1.6b825b23e26ap+1, 0x1.840c29bdfc0d5p+1, 0x1.81fe2dacc0e3cp+0,
           0x1.66d353da9b6bbp-2, 0x1.0f10e07015fb5p-5, 0x1.b3063313117f3p-11)
POLYNOMIAL(erf_odds, 0x1.20dd750429b6ep+0, 0x1.5e6f7854bf6bcp-2, 0x1.4992367ca2d31p-4, 0x1.9e2f762f8c81bp-7,
           0x1.6eaa8a09726e9p-10, 0x1.14a3b885141bep-13, 0x1.97ed60bdbcbf3p-17, 0x1.81f70840c13f9p-21,
           0x1.2e47f3759d8f6p-26, 0x1.a7409aa021b1cp-28, 0x1.de4c01273fd5bp-32, -0x1.0f5b5c71efdd5p-33,
           -0x1.830b389c382a2p-49, 0x1.eae7db7748614p-38, -0x1.1934f233b9483p-39, 0x1.7fb5bfedd0f88p-42,
           -0x1.768239deb2753p-45, 0x1.14f0bd0712c9fp-48, -0x1.3cb1d5644bd06p-52, 0x1.18f12c56e45edp-56,
           -0x1.7f78fa0772b33p-61, 0x1.8ae83920e8ac9p-66, -0x1.287bb238457b6p-71, 0x1.31d7424f471afp-77,
           -0x1.82f9dd9c4f4bap-84, 0x1.c41523d5be45ap-92)
POLYNOMIAL(scaled_erfc_numerator, 0x1p+0, 0x1.185b2304ae00ep+1, 0x1.2fc86c6912d84p+1, 0x1.a23f3d0a314c2p+0,
           0x1.8f36db7f5f1d2p-1, 0x1.10d4fd24bb633p-2, 0x1.0afa562fd98b5p-4, 0x1.69ef0f39cb87fp-7,
           0x1.36bfb19c2c78fp-10, 0x1.0536323eef3c9p-14)
POLYNOMIAL(scaled_erfc_denominator, 0x1p+0, 0x1.a8c9dd86c2dbp+1, 0x1.478d7f080b24cp+2, 0x1.35ea531de4557p+2,
           0x1.8fa686d2fe3fap+1, 0x1.70502c8a8448bp+0, 0x1.ed8c9897f8fb1p-2, 0x1.dd824da5e9a9ep-4, 0x1.41a8e6be9e695p-6,
           0x1.1364da5e30c9dp-9, 0x1.cefc563ebeb5p-14)
POLYNOMIAL(gamma_factor_numerator, 0x1.d822578f47009p-1, 0x1.034bce4f00513p+2, 0x1.2205b025cdea1p+3,
           0x1.65f8fb8ed1034p+3, 0x1.f5618c2911f51p+2, 0x1.6c2bbde3b57e4p+1, 0x1.b55cf21e4d02ap-2, 0x1.1500c0b4a8673p-6)
POLYNOMIAL(gamma_factor_denominator, 0x1p+0, 0x1.13db6bbbb4c35p+2, 0x1.2ee7e451846a2p+3, 0x1.6a904b4b916f8p+3,
           0x1.e1f0a362c3fe3p+2, 0x1.38d63045feb75p+1, 0x1.0cc21c5b2b5e5p-2, 0x1.e01b32b596844p-9)
POLYNOMIAL(lgamma_far, 0x1.acfe390c9809ap-2, 0x1.55555554b640ap-4, 0x1.57980828efd36p-31, -0x1.6c17796fe4b0ap-9,
           0x1.c60134049a01fp-22, 0x1.9d6359fd14af9p-11, 0x1.547f92f9ed9cbp-15, -0x1.a2d6b3331baabp-11,
           0x1.45d9b7ce3a77cp-11, -0x1.de3f36df42eccp-14)
POLYNOMIAL(lgamma_near_numerator, 0x1.2788cfc6fb619p-1, 0x1.a57c1b228a792p+0, 0x1.cc25a2f316e7ep+0,
           0x1.e3c495cd95d71p-1, 0x1.fac2a09db0ee5p-3, 0x1.f0343bba90d6p-6, 0x1.7a6cf64cdec2bp-10, 0x1.16fa7aa97fb8p-16)
POLYNOMIAL(lgamma_near_denominator, 0x1p+0, 0x1.a37cb79ef9acbp+1, 0x1.0f2dddec81993p+2, 0x1.608a7dd641cd3p+1,
           0x1.e75d246507046p-1, 0x1.5db2449aceff9p-3, 0x1.d8edf3a6d064bp-7, 0x1.e52836fe91d7bp-12,
           0x1.ad143f017abe7p-19)
#endif

#endif
